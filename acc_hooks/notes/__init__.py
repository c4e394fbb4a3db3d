"""Pure functions on note text."""
