"""The values of a note's `guard` key."""

WARN = "warn"
ASK = "ask"
BLOCK = "block"
LEVELS = (WARN, ASK, BLOCK)  # the weakest first
