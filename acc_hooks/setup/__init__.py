"""Set a machine up, examine it, and undo the set-up."""
