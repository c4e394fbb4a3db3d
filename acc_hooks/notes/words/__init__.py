"""Words as search terms, keywords and requests."""
