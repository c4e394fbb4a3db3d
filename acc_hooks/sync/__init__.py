"""Commit, merge and push a store without losing a note."""
