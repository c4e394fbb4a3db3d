"""Path globs, compiled to regexes ahead of time so that hooks need no glob library."""

import re

_MOST_WILDCARDS = 8  # more could make the regex backtrack for minutes
_MOST_EXPANSIONS = 200
_LONGEST_GLOB_CHARS = 500
# What one part of a path adds to a glob's specificity.
_ANY_NAME_WEIGHT = 0.3
_PARTIAL_NAME_WEIGHT = 0.6
_EXACT_NAME_WEIGHT = 1.0
_NEEDLE_CHARS_PER_WEIGHT = 1000  # so many that the needle's length only breaks ties
_SIMPLE_BRACES = r"\{([\w.-]+(?:,[\w.-]+)+)\}(?![^{]*\})"  # plain words, and not inside other braces


def _cleaned(glob: str) -> str:
    return glob.strip().removeprefix("./").lstrip("/")


def _with_groups(pattern: str) -> str:
    """Turn `{a,b}` into the group `@(a|b)`. Multiplied out, a few braces would make hundreds of patterns."""
    if "[" in pattern or "\\" in pattern:
        return pattern.replace("(", r"\(")
    pattern = re.sub(r"[()|]", r"\\\g<0>", pattern)
    return re.sub(_SIMPLE_BRACES, lambda found: f"@({found[1].replace(',', '|')})", pattern)


def to_regex(glob: str) -> str | None:
    """Matches from the repo root, and everything under a folder that matches. None if unusable.

    As in `.gitignore`, a pattern without a slash matches at any depth.
    """
    import warnings

    from wcmatch import glob as wcmatch

    pattern = _cleaned(glob)
    if (
        not pattern
        or len(pattern) > _LONGEST_GLOB_CHARS
        or len(re.findall(r"\*+", pattern)) > _MOST_WILDCARDS
    ):
        return None
    # A regular expression or an extended glob cannot be honoured.
    if re.search(r"^[!^(]|\$$|\\[.dsw]|\.\*\$|[@!+]\(\S*\|", pattern):
        return None
    if "/" not in glob.rstrip("/"):
        pattern = f"**/{pattern}"
    pattern = _with_groups(pattern.rstrip("/"))
    variants = [pattern]
    if not pattern.endswith("/**"):
        variants.append(f"{pattern}/**")
    if "[" in pattern:  # folders such as app/[id]/ are as common as character classes
        variants += [variant.replace("[", r"\[").replace("]", r"\]") for variant in variants]
    try:
        flags = wcmatch.GLOBSTAR | wcmatch.BRACE | wcmatch.DOTGLOB | wcmatch.EXTGLOB
        included, _ = wcmatch.translate(variants, flags=flags, limit=_MOST_EXPANSIONS)
        regex = "|".join(included)
        with warnings.catch_warnings(action="error"):
            re.compile(regex)
    except Exception:  # wcmatch's limit error has no public name
        return None
    return regex or None


def excepting(regex: str, exceptions: list[str]) -> str:
    """Keep a regex from matching what these globs do."""
    unwanted = "|".join(filter(None, map(to_regex, exceptions)))
    return f"(?!{unwanted})(?:{regex})" if unwanted else regex


def needle(glob: str) -> str:
    """Text that every matching path contains."""
    outside_braces = re.sub(r"(?s)\{.*\}|\[.*\]", "*", re.sub(_SIMPLE_BRACES, "*", _cleaned(glob)))
    return max((part.strip("/") for part in re.split(r"[*?\\]+", outside_braces)), key=len)


def _weight(part: str) -> float:
    if part == "*":
        return _ANY_NAME_WEIGHT
    if "*" in part or "?" in part:
        return _PARTIAL_NAME_WEIGHT
    return _EXACT_NAME_WEIGHT


def specificity(glob: str) -> float:
    """Higher for a glob that names more of the path."""
    parts = [part for part in _cleaned(glob).split("/") if part not in ("", "**")]
    return sum(map(_weight, parts)) + len(needle(glob)) / _NEEDLE_CHARS_PER_WEIGHT


def matches(regex: str, path: str) -> bool:
    # The trailing slash lets `src/**` match the folder `src` itself.
    return bool(re.match(regex, path) or re.match(regex, f"{path}/"))


_ROOT_FILES = r"[^/]+\Z"


def scope_regex(scope: str) -> str | None:
    """Compile a node's scope; None if it is not about files. The workspace covers the files at the top."""
    if scope == ".":
        return _ROOT_FILES
    if scope.startswith("ext:"):
        return None
    return to_regex(scope)
