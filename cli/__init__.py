"""The `fablewire` command, and the one place that wires services together."""
