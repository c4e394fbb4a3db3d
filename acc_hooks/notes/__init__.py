"""The formats of a note, with no knowledge of stores."""
