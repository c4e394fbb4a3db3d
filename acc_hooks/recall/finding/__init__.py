"""Find and rank the notes for a prompt, a file, a command or an error."""
