"""Commit and push what may leave this machine."""
