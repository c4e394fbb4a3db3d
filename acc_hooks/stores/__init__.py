"""The four stores: find, read, check and write."""
