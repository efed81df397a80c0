"""What a player types, read by its words alone. The rules are English ones."""
