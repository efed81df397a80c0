"""What a game that drives a story needs of its file: entries, decks, leads, and goals."""
