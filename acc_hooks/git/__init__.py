"""Run git, and ask it about a project."""
