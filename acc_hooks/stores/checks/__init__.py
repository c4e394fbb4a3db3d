"""The rules of `acc check`, and the safe repairs."""
