"""Keeps stories, turns, canon and the index for recall. The only user of the database."""
