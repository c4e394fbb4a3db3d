"""Copy a host's older memories into the stores, and back."""
