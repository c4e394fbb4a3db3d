"""Fit notes into a context, and record what it was given."""
