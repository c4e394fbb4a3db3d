"""Decide which notes a moment calls for, and fit them to a budget."""
