"""What a session or a subagent starts with."""
