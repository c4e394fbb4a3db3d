"""What is the user's own: their files, the copies that we keep of them, and their settings."""
