"""Make a repo fit to sync after a crash or damage."""
