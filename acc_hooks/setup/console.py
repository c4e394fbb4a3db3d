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

    def did(self, done: str, would: str, what: str) -> None:
        self.changes.append(f"Would {would} {what}" if self.dry_run else f"{done} {what}")
        self.show(self.changes[-1])

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.show(f"Warning: {message}")

    def confirm(self, question: str, *, default: bool) -> bool:
        return self.ask(question, default) if self.ask and not self.dry_run else default
