"""One memory for coding agents, in Markdown and git."""

__version__ = "0.3.0"
