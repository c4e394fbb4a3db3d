"""The personal store: one fact a file, listed in `MEMORY.md` and its domain indexes."""
