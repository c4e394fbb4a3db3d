"""The files that a command would change, as far as its words say."""

import os
import re
from itertools import islice

from acc_hooks.shell.wrappers import program_of

_CHANGES_ALL = ("tee", "mv", "rm", "touch", "truncate", "unlink", "git rm", "git mv")
_COPIERS = ("cp", "mv", "install", "rsync", "ln")
_EDITORS = ("sed", "perl")
KNOWN = (*_CHANGES_ALL, *_COPIERS, "sed")  # the programs that change no file but those which `by` gives
_IN_PLACE = r"-[0-9Eanprsz]*i.*|--in-place.*"
_SCRIPT_OPTIONS = ("-e", "-f", "-pe", "--expression")
_MOST_EXPANDED = 200


def _split(arguments: list[str], valued: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The options, with the values of the `valued` ones, and the operands."""
    options: dict[str, str] = {}
    operands = []
    words = iter(arguments)
    for word in words:
        if word.startswith("-"):
            options[word] = next(words, "") if word in valued else ""
        elif word:
            operands.append(word)
    return options, operands


def _edited_in_place(arguments: list[str]) -> list[str]:
    options, operands = _split(arguments, _SCRIPT_OPTIONS)
    if not any(re.fullmatch(_IN_PLACE, option) for option in options):
        return []
    has_script_option = any(option in options for option in _SCRIPT_OPTIONS)
    return operands if has_script_option else operands[1:]


def _copies(arguments: list[str], folder: str) -> list[str]:
    options, sources = _split(arguments, ("-t",))
    target = options.get("-t") or (sources.pop() if len(sources) > 1 else "")
    if (
        "-t" in options
        or target.endswith("/")
        or os.path.isdir(os.path.join(folder, os.path.expanduser(target)))
    ):
        return [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources if target]
    return [target]


def absolute(names: list[str], folder: str) -> list[str]:
    """Make paths absolute, and expand their wildcards as the shell would."""
    found = []
    for name in map(os.path.expanduser, filter(lambda name: name and "\0" not in name, names)):
        matches = []
        if "*" in name:
            import glob

            matches = list(islice(glob.iglob(name, root_dir=folder), _MOST_EXPANDED))
        found += [os.path.normpath(os.path.join(folder, each)) for each in matches or [name]]
    return found


def by(words: list[str], folder: str) -> list[str]:
    """Absolute. `words` have no redirection among them."""
    name = program_of(words[0])
    arguments = words[1:]
    if name == "git" and arguments:
        name = f"git {arguments.pop(0)}"
    written: list[str] = []
    if name in _CHANGES_ALL and "--cached" not in arguments:
        _, written = _split(arguments, ("-s", "-t") if name in ("truncate", "mv") else ())
    if name == "mv" and "-t" not in arguments:
        written = written[:-1]  # the last is where they go
    if name in _COPIERS:
        written += _copies(arguments, folder)
    if name in _EDITORS:
        written = _edited_in_place(arguments)
    return absolute(written, folder)
