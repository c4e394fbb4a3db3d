"""Keep what was learned in a claimed project out of every other store's remote."""
