"""The catalog's tables, and the words that stand in them."""

# Part of the file's name. Raise it when the schema, the terms, the word lists or the triggers change.
VERSION = 3
TABLES = """
CREATE TABLE IF NOT EXISTS meta(key PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS notes(
    id INTEGER PRIMARY KEY, path UNIQUE, stamp, name, dated, own_role, own_repos, supersedes, role, repos, hook,
    problem);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    head, hook, body, description UNINDEXED, cites UNINDEXED, excerpt UNINDEXED, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(texts, row);
CREATE TABLE IF NOT EXISTS triggers(owner, note, kind, needle, pattern, label, rank);
CREATE INDEX IF NOT EXISTS triggers_by_needle ON triggers(kind, needle);
CREATE INDEX IF NOT EXISTS triggers_by_owner ON triggers(owner);
"""

# A file's role. Only notes are ranked, an index comes only by its router row, and the rest never come.
NOTE = "note"
INDEX = "index"
SUPERSEDED = "superseded"
WITHHELD = "withheld"

# The kinds of trigger
WORDS = "words"
LITERAL = "literal"
PATH = "path"
CITATION = "citation"
COMMAND = "command"
