"""The one way from a player's words to the plot. `meaning.py` has the theory of operation."""
