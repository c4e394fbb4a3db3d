"""Keep what was learned in one project out of another's store, whatever put it there."""
