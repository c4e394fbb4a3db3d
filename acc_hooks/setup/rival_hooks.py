"""Hand-written hooks that run git on the store. They would ignore our lock and guards."""

import os
import re
from typing import Any

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts import launcher
from acc_hooks.hosts.settings_file import Handler, SettingsFile
from acc_hooks.system import files, paths, records

Rival = tuple[str, dict[str, Any], Handler]  # event, group, handler
_SHOWN_COMMAND_CHARS = 80
_SYNCS = r"\bgit\b[^\n]{0,200}\b(?:commit|push|pull|rebase)\b|\bgit-sync\b"


def _expanded(source: str, config_folder: str) -> str:
    """Drop a command's quotes, and spell out the config folder and the home folder."""
    source = re.sub("[\"']", "", source)
    source = re.sub(r"\$\{?CLAUDE_CONFIG_DIR(:-[^}]*)?\}?", lambda _: config_folder, source)
    return re.sub(r"\$\{?HOME\}?|~(?=/)", lambda _: paths.home(), source)


def command_of(handler: Handler) -> str:
    words = [handler.get("command", "")]
    arguments = handler.get("args")
    if isinstance(arguments, list):
        words += arguments
    return " ".join(map(str, words))


def _is_script(word: str) -> bool:
    return word.startswith("/") and "\0" not in word and os.path.isfile(word)


def _store_folders(root: str) -> list[str]:
    """The store, and the repo around it if the store is that repo's `memory/` folder."""
    folders = [root]
    if os.path.basename(root) == "memory":
        top = git_root(root)
        if top and paths.relative(paths.home(), top) is None:
            folders.append(top)
    return folders


def _any_inside(scripts: list[str], folder: str) -> bool:
    return any(paths.relative(script, folder) for script in scripts)


def _runs_git_on(root: str, handler: Handler, config_folder: str) -> bool:
    """Judged by the command's text, and by the text of the scripts that it names."""
    line = _expanded(command_of(handler), config_folder)
    words = [*re.split(r"[\s;&|]+", line), line]
    scripts = [word for word in words if _is_script(word)]
    script_texts = [_expanded(files.read_text(script), config_folder) for script in scripts]
    source = "\n".join([line, *script_texts])
    folders = _store_folders(root)
    spellings = "|".join(re.escape(paths.relative(folder, paths.home()) or folder) for folder in folders)
    names_store = re.search(rf"(?<![\w.-])(?:{spellings})(?![\w.-])|autoMemoryDirectory", source)
    # A script in the store's own repo needs no path to it.
    lives_there = any(_any_inside(scripts, folder) for folder in folders)
    return bool(re.search(_SYNCS, source) and (names_store or lives_there))


def find(settings: SettingsFile, root: str) -> list[Rival]:
    rivals = []
    for event, group, handler in settings.handlers():
        if not launcher.is_ours(handler) and _runs_git_on(root, handler, settings.host.folder):
            rivals.append((event, group, handler))
    return rivals


def described(event: str, handler: Handler) -> str:
    command = secrets.redacted(remotes.without_credentials(command_of(handler)))
    shown = text.one_line(command, _SHOWN_COMMAND_CHARS)
    return f"the {event} hook `{shown}`"


def warning(settings: SettingsFile, event: str, handler: Handler) -> str:
    rival = described(event, handler)
    return f"In {paths.tilde(settings.file)}, {rival} runs git on the store without our lock and checks."


def _record_file(settings: SettingsFile) -> str:
    return paths.data("setup", f"replaced-{paths.key(settings.file)}.json")


def keep(settings: SettingsFile, rivals: list[Rival]) -> None:
    """Save them for `put_back`. Raises if that is impossible."""
    record = records.load(_record_file(settings), hooks=[])
    entries = ([event, {**group, "hooks": [handler]}] for event, group, handler in rivals)
    record["hooks"] += [entry for entry in entries if entry not in record["hooks"]]
    records.save(_record_file(settings), record, durable=True)


def take_out(settings: SettingsFile, rivals: list[Rival]) -> None:
    settings.remove(lambda handler: any(handler is rival for *_, rival in rivals))


def put_back(settings: SettingsFile) -> list[str]:
    returned = []
    for event, group in records.load(_record_file(settings), hooks=[])["hooks"]:
        saved = group["hooks"][0]
        present = [handler for found, _, handler in settings.handlers() if found == event]
        if saved not in present:
            settings.add(event, group)
            returned.append(described(event, saved))
    return returned


def forget(settings: SettingsFile) -> None:
    files.remove(_record_file(settings))
