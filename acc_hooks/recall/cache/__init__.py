"""The catalog: a store's notes in a disposable SQLite file."""
