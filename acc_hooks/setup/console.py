"""How set-up talks to the user, without knowing whether there is one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Console:
    """`ask` is None without a terminal. In a dry run, `did` says what would be done."""

    show: Callable[[str], None]
    ask: Callable[[str, bool], bool] | None = None
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    choose: Callable[[str, list[str], str], str] | None = (
        None  # one of some answers, the last of which means no
    )

    def did(self, done: str, would: str, what: str) -> None:
        change = f"{done} {what}"
        if self.dry_run:
            change = f"Would {would} {what}"
        self.changes.append(change)
        self.show(change)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.show(f"Warning: {message}")

    def confirm(self, question: str, *, default: bool) -> bool:
        if self.ask is None or self.dry_run:
            return default
        return self.ask(question, default)
