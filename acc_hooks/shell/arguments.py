"""Tell a command's options from its operands."""

import re
from typing import NamedTuple

from acc_hooks.shell.programs import KNOWN, program_of
from acc_hooks.system import data_files

_CLUSTER = re.compile(r"-0?[A-Za-z]{1,5}")  # `-rf`, but not `-auto-approve`
_WITHOUT_VALUE = ("--no-pager", "--paginate", "--bare", "--no-optional-locks", "--")
_TABLE = {command: cells for command, *cells in data_files.table("shell/options.tsv")}


class Operand(NamedTuple):
    word: str
    option: str  # before it, whose value it may be
    is_value: bool  # for sure


class Arguments:
    """A command's `options`, each in its usual spelling, and its `operands`."""

    def __init__(self, words: list[str]) -> None:
        self.program = program_of(words[0])
        self.options: set[str] = set()
        self.operands: list[Operand] = []
        self.subcommand = ""
        self._valued = set(KNOWN["prose options"])
        self._clustered: set[str] = set()  # the valued options that we know this program to have
        self._idle = set(KNOWN["idle"])
        self._usual: dict[str, str] = {}
        self._learn(self.program)
        last = ""
        are_options_over = False
        for word in words[1:]:
            is_option = word.startswith("-") and word != "-" and not are_options_over
            if last in self._valued or not is_option:
                self._add_operand(word, last, is_value=last in self._valued)
                last = ""
            else:
                last = self._add_option(word)
                are_options_over = word == "--"

    def _learn(self, command: str) -> None:
        valued, idle, spellings = _TABLE.get(command, ("", "", ""))
        self._valued.update(valued.split())
        self._clustered.update(valued.split())
        self._idle.update(idle.split())
        self._usual.update(re.findall(r"(\S+)=(\S+)", spellings))

    def _add_operand(self, word: str, option: str, *, is_value: bool) -> None:
        self.operands.append(Operand(word, self._usual.get(option, option), is_value))
        if not self.subcommand and not is_value:
            self.subcommand = word
            self._learn(f"{self.program} {word}")

    def _cut_at_value(self, word: str) -> tuple[str, str]:
        """Split `--file=x` or `-amnote` into the options and the value that is attached."""
        option, equals, value = word.partition("=")
        for end in range(2, min(len(word), 6) + 1) if not equals else []:
            if f"-{word[end - 1]}" in self._clustered and _CLUSTER.fullmatch(word[:end]):
                return word[:end], word[end:]
        return option, value

    def _add_option(self, word: str) -> str:
        """Add an option or a cluster of them. Returns the one whose value the next word may be."""
        option, value = self._cut_at_value(word)
        spelled = [option]
        cluster = option.partition(".")[0]  # as in `-pi.bak`
        is_one_option = option in self._idle or option in self._usual or "=" in word
        if _CLUSTER.fullmatch(cluster) and not is_one_option:
            spelled = [f"-{letter}" for letter in cluster[1:]]
        if value not in ("none", "false") or option not in self._idle:
            self.options.update(usual for each in spelled for usual in self._usual.get(each, each).split(","))
        if value:
            self._add_operand(value, spelled[-1], is_value=True)
        return "" if option != word or word in _WITHOUT_VALUE else spelled[-1]

    @property
    def paths(self) -> list[str]:
        """The operands that are surely no option's value."""
        return [operand.word for operand in self.operands if not operand.is_value]

    @property
    def idle_options(self) -> set[str]:
        """The options by which the call does nothing, as a dry run or help."""
        asks_for_help = self.options == {"-h"} and not any(operand.option for operand in self.operands)
        return {
            option for option in self.options if asks_for_help or option in self._idle or option == "-WhatIf"
        }
