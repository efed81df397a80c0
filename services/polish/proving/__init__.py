"""The proof of a story with state: that no player is ever stranded. docs/proof.md explains it."""
