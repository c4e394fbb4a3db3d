"""One self-contained HTML page that shows every store."""
