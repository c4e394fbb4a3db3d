"""Local notes: a git-ignored `.acc-memory.md` beside each `AGENTS.md`, written by appending."""
