"""The user's `config.toml`. Hooks read a parsed copy, since tomllib is slow to import."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

from acc_hooks import __version__
from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.system import files, log, paths, records
from acc_hooks.user import user_files

# key: (default, meaning)
SETTINGS: dict[str, tuple[Any, str]] = {
    "store.path": ("", "The personal store, when Claude Code's settings name no `autoMemoryDirectory`."),
    "store.confirmed_repo": ("", "A repo around the store that may be synced although it holds other files."),
    "store.read_only": (False, "Recall from the personal store and pull it, but never push."),
    "plans.claim": (
        "",
        "The named store that the plans belong to. They then apply only in its projects.",
    ),
    "plans.path": ("", "The plans repo. `acc plan init` sets it."),
    "start.index": ("auto", "Inject `MEMORY.md`: `auto` (where the host does not), `always` or `never`."),
    "start.wait_seconds": (2.0, "How long a session's start waits for a sync, up to 45. 0 means never."),
    "sync.timeout_seconds": (25.0, "One sync's network time, retries included."),
    "sync.fetch_minutes": (5.0, "A stop with nothing to push fetches if the last fetch is older than this."),
    "sync.exit_wait_seconds": (
        10.0,
        "How long a session's end waits for unpushed notes to go. 0 means never.",
    ),
    "sync.sign": (False, "Sign the commits with your git signing key."),
    "sync.machine": ("", "This machine's name in commits. Empty means the short host name."),
    "recall.call_chars": (6000, "The most that one prompt or tool call is given."),
    "recall.session_chars": (
        40000,
        "The most that one context is given of recalled notes. Compaction renews it.",
    ),
    "recall.announce": (True, "Show the user one line that names what was recalled."),
    "recall.ask_model": (False, "Have a model pick notes for each prompt, in the background."),
    "recall.model_calls_per_day": (200, "The most prompts a day that it is asked about."),
    "capture.nudge": (True, "Remind the agent to save a note, when one seems called for."),
    "engine.command": (
        "",
        "The model that we ask. Empty means `claude -p`, or for picking notes the session's own client.",
    ),
    "engine.timeout_seconds": (120.0, "How long to wait for one reply of that model."),
}
_STORES = "stores"  # a table with one for each named store, which `acc store` edits
_MOST_DIGITS = 11
_CHOICES = {"start.index": ("auto", "always", "never")}
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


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
        "recall.ask_model": bool,
        "recall.model_calls_per_day": int,
        "capture.nudge": bool,
        "engine.command": str,
        "engine.timeout_seconds": float,
    },
)


def _with_defaults(given: dict[str, Any]) -> Settings:
    """A value that is missing or of another type gives way to the default."""
    values: Any = {key: default for key, (default, _) in SETTINGS.items()}
    for key in values.keys() & given.keys():
        if type(given[key]) is type(values[key]):
            values[key] = given[key]
    values[_STORES] = given.get(_STORES, {})
    settings: Settings = values
    return settings


def defaults() -> Settings:
    return _with_defaults({})


def known(key: str) -> str:
    if key.lower() not in SETTINGS:
        raise AccError(f"There is no setting called {key}.", "`acc config` lists them.")
    return key.lower()


def _convert(key: str, value: object) -> Any:
    default, _ = SETTINGS[key]
    word = str(value).strip().lower()
    if key in _CHOICES:
        if word in _CHOICES[key]:
            return word
        expected = "one of " + ", ".join(_CHOICES[key])
    elif isinstance(default, bool):
        if word in TRUTH:
            return TRUTH[word]
        expected = "true or false"
    elif isinstance(default, str):
        if isinstance(value, str):
            return value
        expected = "text in quotes"
    else:
        is_number = word.isascii() and word.replace(".", "", 1).isdigit()
        if is_number and len(word) <= _MOST_DIGITS:
            return type(default)(float(word))
        expected = "a number, 0 or more"
    raise AccError(f"{key} must be {expected}, not {value!r}.", f"Run `acc config set {key} VALUE`.")


def _tables() -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(encoding.to_text(files.read_bytes(paths.config_file()) or b""))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AccError(
            f"{paths.tilde(paths.config_file())} is not valid TOML: {error}.",
            "Correct the file. Until then the hooks use the last settings that they could read.",
        ) from None


def _by_dotted_key(tables: dict[str, Any]) -> list[tuple[str, object]]:
    pairs: list[tuple[str, object]] = []
    for table, content in tables.items():
        if table.lower() == _STORES:
            continue
        if isinstance(content, dict):
            pairs += [(f"{table}.{name}", value) for name, value in content.items()]
        else:
            pairs.append((table, content))
    return pairs


def split_patterns(written: str) -> list[str]:
    """People put several claims in one string: `acme/*, beta/*`. Only a folder may hold a space or a comma."""
    has_another = re.search(r"[,;].*[/*]", written)
    if written.startswith(("/", "~", ".")) and (not has_another or os.path.isdir(paths.absolute(written))):
        return [written.strip().rstrip(",;")]
    found = []
    for part in written.replace(";", ",").split(","):
        found += [part.strip()] if part.strip().startswith(("/", "~", ".")) else part.split()
    return found


def _entry(name: str, given: object) -> StoreEntry:
    values = {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {}
    repos = values.pop("repos", [])
    if isinstance(repos, str):
        repos = [repos]
    entry: StoreEntry = {
        "path": values.pop("path", ""),
        "repos": repos,
        "read_only": values.pop("read_only", False),
        "trusted": values.pop("trusted", False),
    }
    fault = ""
    if not isinstance(entry["path"], str) or not entry["path"].startswith(("/", "~")):
        fault = "needs a `path` that starts with / or ~"
    elif not isinstance(repos, list) or not all(isinstance(pattern, str) and pattern for pattern in repos):
        fault = "needs a list of patterns as its `repos`"
    elif not isinstance(entry["read_only"], bool) or not isinstance(entry["trusted"], bool):
        fault = "needs true or false for `read_only` and `trusted`"
    elif values and not repos:  # which may be a mistyped `repos`
        fault = f"has the unknown key `{min(values)}`"
    if fault:
        raise AccError(f"{paths.tilde(paths.config_file())}: [{_STORES}.{name}] {fault}.", "Correct it.")
    entry["repos"] = [pattern for written in repos for pattern in split_patterns(written)]
    return entry


def _entries(tables: dict[str, Any]) -> tuple[dict[str, StoreEntry], list[AccError]]:
    found = {}
    problems = []
    for table, content in tables.items():
        if table.lower() != _STORES:
            continue
        for name, given in content.items() if isinstance(content, dict) else [("NAME", content)]:
            try:
                found[name] = _entry(name, given)
            except AccError as error:
                problems.append(error)
    return found, problems


def read() -> tuple[Settings, list[AccError]]:
    """The settings, and what is wrong with any of them. A wrong one keeps its default."""
    tables = _tables()
    entries, problems = _entries(tables)
    values: dict[str, Any] = {_STORES: entries}
    for key, value in _by_dotted_key(tables):
        try:
            values[known(key)] = _convert(known(key), value)
        except AccError as error:
            problems.append(AccError(f"{paths.tilde(paths.config_file())}: {error.message}", error.hint))
    return _with_defaults(values), problems


def problem_with_stores() -> str:
    """Why the named stores in the file may not all be known; "" if they are."""
    source = files.read_text(paths.config_file()).lower()
    if f"[{_STORES}" not in source and "repos" not in source:
        return ""
    try:
        tables = _tables()
    except AccError as error:
        return error.message
    for key, value in _by_dotted_key(tables):
        if key.lower().endswith("repos") or (isinstance(value, dict) and "repos" in map(str.lower, value)):
            return f"{paths.tilde(paths.config_file())}: {key} is not under [{_STORES}.NAME], so it claims nothing."
    _, problems = _entries(tables)
    return problems[0].message if problems else ""


def problems() -> list[AccError]:
    try:
        return read()[1]
    except AccError as error:
        return [error]


def load() -> Settings:
    """The settings in force. Never fails: `problems` says what is wrong with the file."""
    stamp = files.stamp(paths.config_file())
    if not stamp:
        return defaults()
    stamp += f" {__version__} {len(SETTINGS)}"  # which decide how the file is read
    copy = records.load(paths.cache("config.json"), stamp="", values={})
    if copy["stamp"] != stamp:
        try:
            copy["values"], wrong = read()
        except (AccError, OSError) as error:
            log.failure("config", error)
        else:
            for problem in wrong:
                log.write("config", problem.message)
        try:
            records.save(paths.cache("config.json"), {**copy, "stamp": stamp})
        except OSError:
            pass
    return _with_defaults(copy["values"])


@contextmanager
def _editing() -> Iterator[Any]:
    """The file as a document that keeps its comments and layout."""
    import tomlkit

    _tables()  # refuses a file that is no TOML
    old = files.read_bytes(paths.config_file()) or b""
    document = tomlkit.parse(encoding.to_text(old))
    yield document
    user_files.replace_settings(paths.config_file(), encoding.encode_like(old, tomlkit.dumps(document)))


def store(key: str, value: object) -> Any:
    """Set one key, and keep the rest of the file as it is."""
    key = known(key)
    converted = _convert(key, value)
    with _editing() as document:
        table, name = key.split(".")
        table = _as_spelled(table, document)
        if not isinstance(document.get(table), dict):
            document[table] = {}
        document[table][_as_spelled(name, document[table])] = converted
    return converted


def _as_spelled(key: str, table: dict[str, Any]) -> str:
    return next((written for written in table if written.lower() == key), key)


def to_add_by_hand(error: OSError, tables: dict[str, Any]) -> AccError:
    """Say what to add to a config file that cannot be written, as under nix."""
    import tomli_w

    message = f"{paths.tilde(paths.config_file())} cannot be changed. {error.strerror}."
    return AccError(message, f"Add this to its source, and run the command again:\n{tomli_w.dumps(tables)}")


def store_entry(name: str, entry: StoreEntry | None) -> None:
    """Set a named store's table, or remove it."""
    with _editing() as document:
        table = _as_spelled(_STORES, document)
        if entry is None:
            document.get(table, {}).pop(name, None)
        elif name in document.get(table, {}):
            written = document[table][name]
            for key, value in entry.items():
                if written.get(_as_spelled(key, written)) != value:
                    written[_as_spelled(key, written)] = value
        elif table in document:
            document[table][name] = dict(entry)
        else:
            document[table] = {name: dict(entry)}


def store_at(settings: Settings, root: str) -> tuple[str, StoreEntry] | None:
    """The named store in a folder."""
    for name, entry in settings["stores"].items():
        if paths.relative(paths.absolute(entry["path"]), root) == "":
            return name, entry
    return None


def is_read_only(settings: Settings, root: str) -> bool:
    """Tell whether a store is only read. `store.read_only` is for machines such as CI, and covers the plans too."""
    named = store_at(settings, root)
    return named[1]["read_only"] if named else settings["store.read_only"]
