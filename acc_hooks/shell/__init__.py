"""What a shell command line would run. It knows nothing of notes."""
