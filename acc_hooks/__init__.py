"""One memory for coding agents, in Markdown and git."""

from acc_hooks import released

__version__ = "0.2.0"

released.keep_importable()
