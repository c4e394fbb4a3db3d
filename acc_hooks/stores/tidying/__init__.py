"""Split a long index into indexes by topic."""
