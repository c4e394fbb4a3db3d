"""Keep an agent's writes in the store that they belong in."""
