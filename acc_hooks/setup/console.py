"""How set-up talks to the user, without knowing whether there is one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from acc_hooks.base.errors import describe

Action = Callable[[], object]


@dataclass
class Console:
    """How set-up talks to the user.

    `ask`, `choose` and `enter` are None without a terminal. The last answer that `choose` offers means no.
    """

    show: Callable[[str], None]
    ask: Callable[[str, bool], bool] | None = None
    dry_run: bool = False
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    choose: Callable[[str, list[str], str], str] | None = None
    enter: Callable[[str], str] | None = None  # asks for a line of text
    undone: list[str] = field(default_factory=list)  # the steps that were impossible

    def did(self, done: str, would: str, what: str) -> None:
        """Report a change that has been made. In a dry run, it says what would be done."""
        change = f"{done} {what}"
        if self.dry_run:
            change = f"Would {would} {what}"
        self.changes.append(change)
        self.show(change)

    def do(self, action: Action, done: str, would: str, what: str) -> None:
        """A step that the later ones depend on."""
        if not self.dry_run:
            action()
        self.did(done, would, what)

    def tried(self, action: Action, aim: str) -> bool:
        """Whether it worked. If not, the user is told, and set-up can go on. `aim` follows "Could not"."""
        try:
            if not self.dry_run:
                action()
        except OSError as error:
            self.undone.append(aim)
            self.warn(f"Could not {aim}. {describe(error).message}")
            return False
        return True

    def attempt(self, action: Action, done: str, would: str, what: str) -> None:
        """A step that the others can do without."""
        if self.tried(action, f"{would} {what.removesuffix('.')}"):
            self.did(done, would, what)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.show(f"Warning: {message}")

    def confirm(self, question: str, *, default: bool) -> bool:
        if self.ask is None or self.dry_run:
            return default
        return self.ask(question, default)
