"""The catalog's tables, and the words that stand in them."""

# Part of the file's name. Raise it when the schema, the terms, the word lists or the triggers change.
VERSION = 15
TABLES = """
CREATE TABLE IF NOT EXISTS meta(key PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS notes(
    id INTEGER PRIMARY KEY, path UNIQUE, stamp, name, dated, own_role, own_repos, supersedes, role, repos, summary,
    problem, date_slack, month, is_instruction, guard, authors, is_own, links, learned_in, expires, is_verified);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    head, summary, cues, body, description UNINDEXED, cites UNINDEXED, excerpt UNINDEXED, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(texts, row);
CREATE TABLE IF NOT EXISTS triggers(owner, note, kind, needle, pattern, label, rank);
CREATE INDEX IF NOT EXISTS triggers_by_needle ON triggers(kind, needle);
CREATE INDEX IF NOT EXISTS triggers_by_owner ON triggers(owner);
"""

# A file's role
NOTE = "note"  # comes by its text and by its triggers
TRIGGERED = "triggered"  # comes only by the triggers that it declares
INDEX = "index"  # comes by its router row
# These never come.
ARCHIVED = "archived"
EXPIRED = "expired"
SUPERSEDED = "superseded"
WITHHELD = "withheld"

# The kinds of trigger
WORDS = "words"
LITERAL = "literal"
PATH = "path"
CITATION = "citation"  # of a file that the note is about
MENTION = "mention"  # of a file, in passing
CUE = "cue"  # a glob among the cues, which is only evidence
COMMAND = "command"
