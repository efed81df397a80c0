"""Recall: finding what bears on a question among all that a branch has told."""
