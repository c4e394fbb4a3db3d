"""What we know of programs, and the one spelling by which commands are compared."""

import os
import re

from acc_hooks.system import data_files

KNOWN = {name: frozenset(words) for name, words in data_files.lists("shell/programs.txt").items()}
_SPELLINGS = dict(data_files.table("shell/spellings.tsv"))
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_OWN_VERBS = {*KNOWN["naming"], "exec", "dlx", "x", "ci", "init", "create", "link", "audit", "workspace"}
_BEFORE_A_VERB = ("--prefix", "-w", "--workspace", "--filter", "-F", "-C", "--dir", "--cwd")


def program_of(word: str) -> str:
    """Reduce a word to its program: `/usr/bin/python3.12` is `python`, and `prisma@latest` is `prisma`."""
    name, _, _ = os.path.basename(word).lower().removesuffix(".exe").partition("@")
    for versioned in ("python", "pip"):
        if name.rstrip("0123456789.") == versioned:
            return versioned
    return name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def is_script(word: str) -> bool:
    return word.endswith((".sh", ".py", ".js", ".ts", ".rb", ".pl", ".php"))


def without_interpreter(words: list[str]) -> list[str]:
    """Drop the interpreter from `bash bin/x.sh` or `python x.py`. Other commands stay as they are."""
    is_interpreter = program_of(words[0]) in KNOWN["shells"] | KNOWN["interpreters"]
    names_a_script = words[1:] and not words[1].startswith("-") and ("/" in words[1] or "." in words[1])
    return words[1:] if is_interpreter and names_a_script else words


def _refspec(word: str) -> list[str]:
    """Reduce what `git push` is given to the branch that it changes: `+HEAD:main` is `main -f`."""
    branch = re.sub(r"^\+?(?:[^:@-][^:@]*:(?!/))?(?:refs/heads/)?", "", word)
    return [branch, "-f"] if word.startswith("+") else [branch]


def _with_usual_words(program: str, words: list[str]) -> list[str]:
    if program == "git" and "push" in words:
        start = words.index("push") + 1
        return words[:start] + [each for word in words[start:] for each in _refspec(word)]
    for at in range(1, len(words) - 1):
        usual = _SPELLINGS.get(f"{program} {words[at]} {words[at + 1]}")
        if usual:
            return [*words[:at], *usual.split()[1:], *words[at + 2 :]]
    return words


def respelled(words: list[str]) -> list[str]:
    """Put a command into its usual spelling. `pnpm deploy` and `yarn run deploy` both become `npm run deploy`."""
    program = program_of(words[0])
    if program in _SPELLINGS:
        return [*_SPELLINGS[program].split(), *words[1:]]
    words = _with_usual_words(program, words)
    operands = (n for n in range(1, len(words)) if words[n][:1] != "-" and words[n - 1] not in _BEFORE_A_VERB)
    at = next(operands, 0)
    if not at:
        return ["yarn", "install", *words[1:]] if program == "yarn" else words
    verb = _SPELLINGS.get(f"{program} {words[at]}", words[at]).rpartition(" ")[2]
    options = words[1:at]
    is_shared = verb in ("run", "publish") or (verb not in _OWN_VERBS and program != "npm")
    if program not in _SCRIPT_RUNNERS or not is_shared:
        return [words[0], *options, verb if " " not in words[at] else words[at], *words[at + 1 :]]
    if verb in ("run", "publish"):
        return ["npm", *options, verb, *words[at + 1 :]]
    return ["npm", *options, "run", verb, *words[at + 1 :]]


def has_other_spellings(word: str) -> bool:
    return word in (*_SCRIPT_RUNNERS, "run") or any(
        usual.endswith(f" {word}") for usual in _SPELLINGS.values()
    )
