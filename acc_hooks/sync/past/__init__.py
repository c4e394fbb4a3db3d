"""Read, restore and rewrite a store's history."""
