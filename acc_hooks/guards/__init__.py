"""Notes that hold a call before it runs."""
