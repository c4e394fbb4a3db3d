"""Index files: their lines, router rows and size."""
