"""Merge two versions of a text, and check the result."""
