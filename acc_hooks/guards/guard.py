"""A guard, as the list holds it."""

from typing import TypedDict


class Guard(TypedDict):
    """One note's guard. `commands` and `paths` have each entry's needle: text that any match has."""

    level: str
    repos: str
    commands: dict[str, str]
    paths: dict[str, str]
    exempt_commands: list[str]
    exempt_paths: list[str]
    expires_at: float  # 0 for never
