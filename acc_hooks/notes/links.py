"""Find the note that a name means, as people really spell `[[links]]`."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable

_TYPE_PREFIXES = ("user-", "feedback-", "project-", "reference-")
_SEPARATORS = re.compile(r"[\s_-]+")


def _loose(name: str) -> str:
    bare = unicodedata.normalize("NFC", name).strip().casefold().removeprefix("./").removesuffix(".md")
    return _SEPARATORS.sub("-", bare)


def _untyped(loose: str) -> str:
    if not loose.startswith(_TYPE_PREFIXES):
        return loose
    _, _, rest = loose.partition("-")
    return rest


class Names:
    def __init__(self, notes: Iterable[tuple[str, str]]) -> None:
        """Each note is its path and its `name`."""
        # Paths by spelling, from the most exact spelling to the loosest.
        self._tiers: list[dict[str, list[str]]] = [{}, {}, {}, {}]
        for path, name in notes:
            loose_path = _loose(path)
            _, _, stem = loose_path.rpartition("/")
            loose_name = _loose(name)
            spellings = (
                {path, path.removesuffix(".md")},
                {loose_path, stem},
                {loose_name},
                {_untyped(stem), _untyped(loose_name)},
            )
            for tier, keys in zip(self._tiers, spellings, strict=True):
                for key in keys - {""}:
                    tier.setdefault(key, []).append(path)

    def candidates(self, name: str) -> list[str]:
        """The paths that match most exactly."""
        loose = _loose(name)
        keys = (name, loose, loose, _untyped(loose))
        for tier, key in zip(self._tiers, keys, strict=True):
            if key in tier:
                return tier[key]
        return []

    def linked(self, name: str, origin: str) -> str | None:
        """The target of a link in the note `origin`. A note in the same folder wins."""
        folder = posixpath.dirname(origin)
        found = []
        if folder:
            found = self.candidates(f"{folder}/{name}")
        if not found:
            found = self.candidates(name)
        return min(found, key=lambda path: posixpath.dirname(path) != folder, default=None)

    def that_may_mean(self, path: str, links: Iterable[str]) -> set[str]:
        """The links that lead to `path` from at least one folder. It is quicker than following each."""
        endings: set[str] = set()
        for tier in self._tiers:
            endings.update(_loose(posixpath.basename(key)) for key, found in tier.items() if path in found)
        return {link for link in links if _loose(link).endswith(tuple(endings))}
