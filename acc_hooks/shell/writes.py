"""The files that a command would change, as far as its words say."""

import os
import re
from itertools import islice

from acc_hooks.shell.arguments import Arguments
from acc_hooks.shell.programs import KNOWN, program_of
from acc_hooks.shell.wrappers import found_by

# The programs that change no file but those which `by` gives
TRANSPARENT = KNOWN["removing"] | KNOWN["copying"] | {"tee", "touch", "truncate", "sed"}
_GIT_CHANGES = ("rm", "mv", "restore", "checkout", "clean")
_ONLY_CHECKING = {"--check", "--diff", "-check", "--list-different"}
_WRITING_CODE = r"(?i)write|unlink|remove|rmtree|rmsync|rename|truncate|append|, *(mode=)?[\"'][wax]"
_MOST_EXPANDED = 200


def absolute(names: list[str], folder: str) -> list[str]:
    """Make paths absolute, and expand their wildcards as the shell would. `**` reaches three folders down."""
    found = []
    for name in map(os.path.expanduser, filter(lambda name: name and "\0" not in name, names)):
        matches: list[str] = []
        if "*" in name or "?" in name:
            import glob

            for depth in range(4 if "/**/" in name else 1):
                pattern = name.replace("/**/", "/" + "*/" * depth)
                matches += islice(glob.iglob(pattern, root_dir=folder), _MOST_EXPANDED)
        found += [
            os.path.normpath(os.path.join(folder, each)) for each in matches or [name.replace("/**/", "/")]
        ]
    return found


def _copied(given: Arguments, folder: str) -> list[str]:
    sources = given.paths
    into = [operand.word for operand in given.operands if operand.option == "-t"]
    target = into[0] if into else sources.pop() if len(sources) > 1 else ""
    is_folder = (
        into or target.endswith("/") or os.path.isdir(os.path.join(folder, os.path.expanduser(target)))
    )
    moved = sources if given.program == "mv" else []
    if not target or not is_folder:
        return [*moved, target]
    return moved + [os.path.join(target, os.path.basename(source)) for source in sources]


def _rewrites(given: Arguments) -> bool:
    """Tell whether a program is one that changes the files which it is given, or is told to."""
    if given.program in KNOWN["removing"] | KNOWN["rewriting"]:
        return True
    if given.program in KNOWN["reading"] or not _ONLY_CHECKING.isdisjoint(given.options):
        return False
    has_own_option = any(
        f"{given.program}:{option[:2]}" in KNOWN["rewriting options"] for option in given.options
    )
    return has_own_option or not KNOWN["rewriting words"].isdisjoint([*given.options, given.subcommand])


def _named_in_code(given: Arguments, stdin: str) -> list[str]:
    """Return the strings in those statements of an inline program that write."""
    code = "\n".join(
        [stdin, *(operand.word for operand in given.operands if operand.option in ("-c", "-e", "-r"))]
    )
    statements = [each for each in re.split(r"[;\n]", code) if re.search(_WRITING_CODE, each)]
    return [name for each in statements for name in re.findall(r"""["']([\w./~-]+)["']""", each)[:1]]


def _changed(given: Arguments, words: list[str], folder: str) -> list[str]:
    if given.program == "git":
        if given.subcommand == "revert" or "--hard" in given.options:
            return ["."]
        is_staging = "--staged" in given.options and "--worktree" not in given.options
        return given.paths[1:] if given.subcommand in _GIT_CHANGES and not is_staging else []
    has_x = "-x" in given.options or given.subcommand.startswith("x")
    if given.program == "unzip" or (given.program == "tar" and has_x):
        return [operand.word for operand in given.operands if operand.option in ("-C", "-d")]
    if given.program == "find":
        return found_by(words[1:]) if "-delete" in words else []
    if given.program in KNOWN["copying"]:
        return _copied(given, folder)
    if _rewrites(given):
        has_script = given.program in ("sed", "gsed", "perl", "sd") and given.options.isdisjoint(
            ("-e", "-f", "--expression")
        )
        return given.paths[1:] if has_script else given.paths
    if given.program in KNOWN["reading"]:
        return []
    outputs = [
        each.word for each in given.operands if each.option in KNOWN["output options"] and "." in each.word
    ]
    return outputs + [word.removeprefix("of=") for word in words if word.startswith("of=")]


def removes(words: list[str]) -> bool:
    """Tell whether a command takes whole folders away. A formatter changes only its own kind of file in one."""
    program = program_of(words[0])
    return program in KNOWN["removing"] - {"mv"} or (program == "git" and "rm" in words)


def by(words: list[str], folder: str, stdin: str = "") -> list[str]:
    """Return the absolute paths. `words` have no redirection among them."""
    given = Arguments(words)
    if given.idle_options:
        return []
    names = _changed(given, words, folder)
    if program_of(words[0]) in KNOWN["interpreters"]:
        names += _named_in_code(given, stdin)
    if given.program == "patch" or (given.program, given.subcommand) == ("git", "apply"):
        names += re.findall(r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^/\s]\S*)", stdin)
    return absolute(names, folder)
