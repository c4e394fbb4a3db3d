"""The shapes of our records. They are plain dicts and rows at run time.

Hooks import this only under TYPE_CHECKING, since `typing` is slow to load.
"""

from __future__ import annotations

from typing import NotRequired, TypedDict


class StoreEntry(TypedDict):
    """A named store, in the config. `repos` are its claims."""

    path: str
    repos: list[str]
    read_only: bool
    trusted: bool


Settings = TypedDict(
    "Settings",
    {
        "store.path": str,
        "store.confirmed_repo": str,
        "store.read_only": bool,
        "stores": dict[str, StoreEntry],
        "plans.path": str,
        "plans.claim": str,
        "start.index": str,
        "start.wait_seconds": float,
        "sync.timeout_seconds": float,
        "sync.fetch_minutes": float,
        "sync.exit_wait_seconds": float,
        "sync.sign": bool,
        "sync.machine": str,
        "recall.call_chars": int,
        "recall.session_chars": int,
        "recall.announce": bool,
        "capture.nudge": bool,
        "engine.command": str,
        "engine.timeout_seconds": float,
    },
)


class Problem(TypedDict):
    """Something that the user should know. A notice is one that tells of an event, and has its time `at`."""

    code: str
    message: str
    hint: str
    path: str
    at: NotRequired[str]


class Audit(TypedDict, total=False):
    """The secrets that the remote has already, as of `commit` and the scan's `rules`."""

    rules: int
    commit: str
    found: dict[str, str]


class SyncState(TypedDict):
    """What the last sync found. Times are seconds since 1970."""

    status: str
    snapshot: str
    remote: str
    branch: str
    vetted: str  # the last commit that has passed the guards
    started_at: float  # of the last run that finished
    synced_at: float
    pulled_at: float  # when the last fetch began whose notes are now in the folder
    failed_at: float
    failures: int
    failure: str
    unpushed: int
    unpushed_since: float
    packed_at: float
    problems: list[Problem]
    notices: list[Problem]
    held_deletions: list[str]
    audit: Audit


class Given(TypedDict):
    path: str
    why: str  # what kind of thing it is
    chars: int
    trigger: NotRequired[str]
    at: NotRequired[float]


class QueuedTask(TypedDict):
    """For a subagent that is about to start."""

    id: str
    type: str
    at: float
    wording: NotRequired[str]
    seen: NotRequired[dict[str, int]]
    given: NotRequired[list[Given]]


class Ledger(TypedDict):
    """What one context has been given."""

    seen: dict[str, int]  # a digest for each key
    used: int  # of the session's budget
    given: list[Given]
    tasks: list[QueuedTask]
    task_known: bool
    warned: list[str]  # the notes whose `warn` has held a call
    owed: str  # the state of the stores when the user asked for a note; "" if they have not
    failures: dict[str, int]  # of each command since it last succeeded
    late_start: str  # see session/late_start.py
    has_late_start: bool
    summary: str  # as `Host.last_summary`
    nudges: int
    session: str
    agent: str  # as the user is told of it; "" for the session itself
    projects: list[str]  # the roots of those that it worked in


class FileRow(TypedDict):
    """A file in the catalog. `own_role` and `own_repos` are what it says itself, apart from other files."""

    id: int
    path: str
    stamp: int
    name: str
    dated: float | None
    own_role: str
    own_repos: str
    supersedes: str
    role: str
    repos: str
    hook: str
    problem: str
    date_slack: int
    is_instruction: int
    guard: str
    authors: str | None  # None until git has been asked
    is_own: int
    links: str  # the names and paths that it links to, one a line


class NoteRow(TypedDict):
    """A note as recall reads it. `head`, `cues` and `body` are search terms, joined by spaces."""

    id: int
    path: str
    name: str
    dated: float | None
    date_slack: int
    is_instruction: int
    authors: str | None
    is_own: int
    role: str
    repos: str
    learned_in: str
    head: str
    cues: str
    body: str
    description: str
    cites: str
    excerpt: str


class TriggerRow(TypedDict):
    """A trigger, with the role and repos of its note."""

    note: int
    kind: str
    guard: str
    needle: str
    pattern: str
    label: str
    rank: float
    role: str
    repos: str


class StartPages(TypedDict):
    """The context and the message of each start handler that has yet to take them, by its number."""

    at: float
    pages: dict[str, list[str]]


class GuardedRow(TypedDict):
    """One command or glob of a note that has a guard."""

    path: str
    guard: str
    repos: str
    is_command: int
    label: str
    needle: str


class Guard(TypedDict):
    """`commands` and `paths` have each entry's needle: text without which it cannot match."""

    level: str
    repos: str
    commands: dict[str, str]
    paths: dict[str, str]


class GuardList(TypedDict):
    root: str
    fingerprint: str
    is_trusted: bool
    guards: dict[str, Guard]  # by the note's path


class KnownRemotes(TypedDict):
    """What git last said of a project's remotes. All URLs are without credentials."""

    format: int
    stamps: dict[str, str]  # of the config files that the answer rests on
    birthmark: str
    origin: list[str]  # its spellings, before and after `insteadOf`
    urls: list[str]  # of every remote, with the origin's first
    each: list[list[str]]  # the spellings of each remote. A local checkout stands for its own remotes.
    former: list[str]  # what the origin was before
    is_known: bool


class Sources(TypedDict):
    """Where a store's unpushed changes were learned. Each dict is by a file's path in the store."""

    began_at: float  # 0 in a record that is missing or damaged
    is_in_doubt: bool  # whether an earlier record was lost, and no sync has dealt with that yet
    looked_at: float  # when the transcripts were last read
    learned_in: dict[str, list[str]]  # the labels of projects
    allowed: dict[str, list[str]]  # the reasons for holding it that the user has waived
    shown: dict[str, str]  # its digest when `acc release` last showed it
    formerly: dict[str, list[str]]  # the labels of text that is gone from the file, and is kept in a copy


class SessionRecord(TypedDict):
    is_seen: bool  # so that a session outside any project has a record too
    projects: list[str]  # the labels of those that it has worked in
    sent: dict[str, str]  # where each note now is, by the agent and the file that it wrote
    asked: dict[str, str]  # the call that the user was last asked about, by the file that it writes
    commands: list[str]  # those of ours that the user is being asked about
    inboxes: list[str]  # the folders in which it may have left notes


class KnownClaims(TypedDict):
    """The patterns of each named store, as this machine last saw them."""

    configured: dict[str, list[str]]
    shared: dict[str, dict[str, list[str]]]  # by the personal store whose set-up file had them


class Arrival(TypedDict):
    """One change to a file that another machine made."""

    before: str
    after: str
    at: float
    seen_by: list[str]  # the sessions that have had the file since


class Arrived(TypedDict):
    changes: list[Arrival]
    informed: int  # the checksum of the last content whose writer knew of them all
