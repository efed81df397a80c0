"""The database: its tables, and the reading and writing of their rows."""
