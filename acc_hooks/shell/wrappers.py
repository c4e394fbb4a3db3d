"""Programs that run another: what `sudo`, `timeout`, `uv run` or `sh -c` is given to run."""

import os
import re


class _Wrapper:
    """A program that runs another.

    `valued` are its options that take a value, `operands` the words before the command, and with one of `idle` it
    runs nothing.
    """

    def __init__(self, valued: str = "", operands: int = 0, idle: str = "") -> None:
        self.valued = valued.split()
        self.operands = operands
        self.idle = idle.split()


_IN_A_CONTAINER = _Wrapper(
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint --platform",
    operands=1,
)
_WRAPPERS = {
    "sudo": _Wrapper(
        "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir", idle="-l --list -e"
    ),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "timeout": _Wrapper("-s -k --signal --kill-after", operands=1),
    "gtimeout": _Wrapper("-s -k --signal --kill-after", operands=1),
    "dotenv": _Wrapper("-e -f -c -v"),
    "op run": _Wrapper("--env-file"),
    "time": _Wrapper("-f -o --format --output"),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "flock": _Wrapper("-w -E --timeout", operands=1),
    "command": _Wrapper(idle="-v -V"),
    "exec": _Wrapper("-a"),
    "xargs": _Wrapper("-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file"),
    "watch": _Wrapper("-n --interval"),
    "npx": _Wrapper("-p --package"),
    "uvx": _Wrapper("--from --with -p --python"),
    "uv run": _Wrapper("--with -p --python --project --directory --group --extra --package --env-file"),
    "conda run": _Wrapper("-n -p --name --prefix"),
    "direnv exec": _Wrapper(operands=1),
    "kubectl exec": _Wrapper("-n -c --namespace --container --context", operands=1),
    # An interpreter's first operand is a script or a module.
    "python": _Wrapper("-W -X", idle="-c"),
    "node": _Wrapper("-r --require --import", idle="-e -p --eval --check"),
    "ruby": _Wrapper("-I -r", idle="-e -c"),
    "perl": _Wrapper("-I", idle="-e -c -pe -ne -pi -i"),
    "php": _Wrapper("-d", idle="-r -l"),
}
for _name in ("nohup", "setsid", "builtin", "caffeinate", "source", ".", "bunx", "tsx", "cross-env"):
    _WRAPPERS[_name] = _Wrapper()
for _name in ("poetry run", "pipenv run", "pdm run", "bundle exec", "npm exec", "mise exec", "doppler run"):
    _WRAPPERS[_name] = _Wrapper()
for _name in ("pnpm", "yarn"):  # which run a package's program by its bare name too
    for _verb in ("", " exec", " dlx"):
        _WRAPPERS[_name + _verb] = _Wrapper("--filter -F -C --dir --cwd")
for _name in ("docker", "podman", "docker compose"):
    _WRAPPERS[f"{_name} exec"] = _IN_A_CONTAINER
    _WRAPPERS[f"{_name} run"] = _IN_A_CONTAINER
_MOST_SUBCOMMANDS = 2
# Options that may stand before a wrapper's subcommand, as in `kubectl -n shop exec`.
_BEFORE_SUBCOMMAND = _Wrapper(
    "-f --file -p --project-name --profile --env-file -n --namespace --context --filter -F -C --dir"
)
_INTERPRETERS = ("python", "node", "ruby", "perl", "php")

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_SHELL = _Wrapper("-o +o -O --rcfile -euo -eo -euxo -exo", idle="-n")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok")


def program_of(word: str) -> str:
    """Reduce a word to its program: `/usr/bin/python3.12` is `python`, and `prisma@latest` is `prisma`."""
    name, _, _ = os.path.basename(word).partition("@")
    for versioned in ("python", "pip"):
        if name.rstrip("0123456789.") == versioned:
            return versioned
    return name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _after(wrapper: _Wrapper, arguments: list[str]) -> list[str]:
    """What follows a wrapper's own options and operands."""
    operands = wrapper.operands
    position = 0
    while position < len(arguments):
        word = arguments[position]
        if word in wrapper.idle:
            return []
        if word in wrapper.valued:
            position += 1
        elif not word.startswith("-"):
            if not operands:
                break
            operands -= 1
        position += 1
    return arguments[position:]


def _has_script_option(arguments: list[str]) -> bool:
    """Tell whether a shell's own options include `-c`, alone or as in `-lc`."""
    own = arguments[: len(arguments) - len(_after(_SHELL, arguments))]
    return any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in own)


def _in_find(arguments: list[str]) -> list[str]:
    for position, word in enumerate(arguments):
        if word in _FIND_ACTIONS:
            rest = arguments[position + 1 :]
            end = next((n for n, later in enumerate(rest) if later in (";", "+")), len(rest))
            found = arguments[0].rstrip("/") + "/*"  # what `{}` stands for, near enough
            return [found if later == "{}" else later for later in rest[:end]]
    return []


def wrapped(words: list[str]) -> list[str]:
    """The command that `words` run in turn; empty if there is none."""
    first, *arguments = respelled(words)
    program = program_of(first)
    if is_assignment(first):
        return arguments
    if program == "find":
        return _in_find(arguments)
    if program in _SHELLS:
        return [] if _has_script_option(arguments) else _after(_SHELL, arguments)
    names = [program]
    found = _after(_WRAPPERS[program], arguments) if program in _WRAPPERS else []
    for _ in range(_MOST_SUBCOMMANDS):
        subcommand, *arguments = _after(_BEFORE_SUBCOMMAND, arguments) or [""]
        names.append(subcommand)
        wrapper = _WRAPPERS.get(" ".join(names))
        if wrapper:
            return _after(wrapper, arguments)
    return found


def is_shell(word: str) -> bool:
    return program_of(word) in _SHELLS


def without_interpreter(words: list[str]) -> list[str]:
    """Drop the interpreter from `bash bin/x.sh` or `python x.py`. Other commands stay as they are."""
    is_interpreter = is_shell(words[0]) or program_of(words[0]) in _INTERPRETERS
    names_a_script = words[1:] and not words[1].startswith("-") and ("/" in words[1] or "." in words[1])
    return words[1:] if is_interpreter and names_a_script else words


def respelled(words: list[str]) -> list[str]:
    """Put a command into the one spelling by which commands are compared."""
    first, *arguments = words
    if program_of(first) == "docker-compose":
        return ["docker", "compose", *arguments]
    if program_of(first) == "npm" and arguments[:1] == ["i"]:
        return [first, "install", *arguments[1:]]
    return words


def script_of(words: list[str], stdin: str) -> str:
    """The text that `words` hand to a shell; "" if there is none."""
    first, *arguments = words
    program = program_of(first)
    if program == "eval":
        return " ".join(arguments)
    if program == "watch":
        return " ".join(wrapped(words))
    if program in ("su", "flock") and "-c" in arguments[:-1]:
        return arguments[arguments.index("-c") + 1]
    if program not in _SHELLS or "-n" in arguments[:1]:
        return ""
    operands = _after(_SHELL, arguments)
    if not operands:
        return stdin
    return operands[0] if _has_script_option(arguments) else ""
