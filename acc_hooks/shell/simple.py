"""One simple command of a script."""

from typing import NamedTuple


class TooLong(Exception):
    """A line has more in it than a hook has time to follow."""


class Simple(NamedTuple):
    """One simple command.

    `words` are without their quotes. `scope` is the subshells around it, to which a `cd` is confined.
    """

    words: list[str]
    scope: tuple[int, ...]
    stdin: str  # from a here-document, a here-string or an `echo`
    piped: list[str]  # the names that the commands before it in a pipeline may print
    inputs: list[str]  # the files that it is redirected from
    outputs: list[str]
