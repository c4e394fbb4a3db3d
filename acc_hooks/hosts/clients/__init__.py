"""One adapter for each agent client."""
