"""What differs between agent clients: payloads, replies and settings."""
