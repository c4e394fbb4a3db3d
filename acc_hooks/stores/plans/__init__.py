"""The plans repo: one ticket a file."""
