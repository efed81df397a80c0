"""The work of phases 1 to 6: from beats to passages, choices and their words."""
