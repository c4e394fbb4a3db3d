"""Text, errors, limits and time. Nothing here touches a file."""
