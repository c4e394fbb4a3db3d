"""Named stores: memory repos beside the personal one, for a job or a team."""
