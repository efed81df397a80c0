"""Reads what was told, and proposes it as canon."""
