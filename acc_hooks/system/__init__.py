"""Paths, files, locks and processes: all that touches the operating system."""
