"""SQLite without the `sqlite3` package around it, whose date adapters take a tenth of a hook's time to import."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
else:
    import _sqlite3 as sqlite3

__all__ = ["sqlite3"]
