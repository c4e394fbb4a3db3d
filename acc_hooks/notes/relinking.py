"""Keep a text's links true when it or their targets move: inline, image, reference, HTML and wiki links alike."""

import posixpath
import re
from collections.abc import Callable

from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import index
from acc_hooks.notes.links import Names

# Code comes first, and has no target.
_LINK = (
    r"`[^`\n]*`"
    r"|(?:\]\(\s*<|\b(?:src|href)=[\"'])(?P<quoted>[^<>\"'#\n]{1,400})"
    r"|(?:\]\(\s*|^ {0,3}\[[^\]^]{1,200}\]:\s+)(?P<bare>(?:[^\s<>()#]|\([^\s()]*\)){1,400})"
    r"|\[\[(?P<wiki>[^\[\]|#]{1,200})"
)


def _rewritten(source: str, new_target: Callable[[str, bool], str | None]) -> str:
    """Replace each local target for which `new_target`, given it and whether it is a wiki link, has another."""

    def replace(found: re.Match[str]) -> str:
        form = found.lastgroup
        if form is None or re.match(r"\w+:|[/~]", found[form]):
            return found[0]
        target = index.unescaped(found[form])
        new = new_target(target, form == "wiki")
        if new is None or new == target:
            return found[0]
        return found[0].removesuffix(found[form]) + (new if form == "wiki" else index.escaped(new))

    lines = source.split("\n")
    in_code = markdown.fenced(lines)
    return "\n".join(
        line if code else re.sub(_LINK, replace, line) for line, code in zip(lines, in_code, strict=True)
    )


def targets(source: str, path: str) -> list[str]:
    """List the paths in the store that a text's links lead to, without wiki links."""
    found: list[str] = []
    _rewritten(source, lambda target, is_wiki: None if is_wiki else found.append(index.resolve(path, target)))
    return list(dict.fromkeys(found))


def rebased(
    source: str, old_path: str, new_path: str, exists: Callable[[str], bool] = lambda _: False
) -> str:
    """Adapt the text of a file that has moved. A link to neither a note nor a file that `exists` is the project's."""

    def new_target(target: str, is_wiki: bool) -> str | None:
        path = index.resolve(old_path, target)
        if is_wiki or not (path.lower().endswith(".md") or exists(path)):
            return None
        return index.relative(new_path, path)

    return _rewritten(source, new_target)


def following(source: str, path: str, old: tuple[str, str], new: tuple[str, str]) -> str:
    """Point the links of the file at `path` from one note to another. Each is given as its path and its name."""

    def new_target(target: str, is_wiki: bool) -> str | None:
        if not is_wiki:
            return index.relative(path, new[0]) if index.resolve(path, target) == old[0] else None
        if Names([old]).linked(target, path) and not Names([new]).linked(target, path):
            return posixpath.basename(new[0]).removesuffix(".md")
        return None

    return _rewritten(source, new_target)
