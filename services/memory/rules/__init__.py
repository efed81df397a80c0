"""The pure core of memory: what an action means, and what a turn does to the world."""
