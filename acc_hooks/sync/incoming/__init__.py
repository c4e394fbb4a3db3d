"""Merge other machines' changes, and write them into the live folder."""
