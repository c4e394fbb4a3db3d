"""Paths, files, config, git and errors. Nothing here knows what a note is."""
