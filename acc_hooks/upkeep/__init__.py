"""Find what is wrong or out of date in what the notes say."""
