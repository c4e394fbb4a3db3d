"""Where a project's notes go, and the evidence of where a note was learned."""
