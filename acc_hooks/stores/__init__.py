"""The kinds of store: find, read, check and write each."""
