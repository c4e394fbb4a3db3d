"""Find the simple commands of a script by bash's grammar. The parser is slow to load."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from acc_hooks.base import limits
from acc_hooks.shell.simple import Simple, TooLong

_PARSER = Parser(Language(tree_sitter_bash.language()))
_MOST_NODES = 10_000
_OWN_PROCESS = ("subshell", "command_substitution", "process_substitution")
_OUTPUTS = (">", ">>", ">|", "&>", "&>>")
_QUOTED = re.compile(r"""'([^']*+)'|"((?>(?:[^"\\]++|\\.)*))"|\\(.)""", re.DOTALL)
_CHAINS = ("list", "pipeline", "negated_command")


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _unquoted(found: re.Match[str]) -> str:
    in_single, in_double, escaped = found.groups()
    if in_double:
        return re.sub(r'\\(["\\])', r"\1", in_double)
    return in_single or escaped or ""


def _word(node: Node) -> str:
    """Variables and substitutions stay as they are written."""
    source = _text(node)
    if node.type == "ansi_c_string":
        source = source.removeprefix("$")
    return _QUOTED.sub(_unquoted, source)  # shlex takes quadratic time over one long word


def _redirects(command: Node) -> list[Node]:
    """The grammar hangs those of a chain's last command on the whole chain."""
    found = command.children_by_field_name("redirect")
    node = command
    while node.parent and node.parent.type in _CHAINS and node.next_named_sibling is None:
        node = node.parent
    if node.parent and node.parent.type == "redirected_statement":
        found += node.parent.children_by_field_name("redirect")
    return found


def _here_text(redirect: Node) -> str:
    if redirect.type == "herestring_redirect":
        return _word(redirect.named_children[-1])
    return "".join(_text(child) for child in redirect.named_children if child.type == "heredoc_body")


def _piped_here_text(command: Node) -> str:
    """Find the here-document that is piped into a command. The grammar puts `| bash` inside its redirect."""
    outer = command.parent.parent if command.parent and command.parent.type == "pipeline" else None
    return _here_text(outer) if outer and outer.type == "heredoc_redirect" else ""


def _simple(node: Node, scope: tuple[int, ...]) -> Simple:
    """Convert a command's node. A redirect to a file gives a command with no words."""
    if node.type == "file_redirect":
        is_output = any(child.type in _OUTPUTS for child in node.children)
        outputs = [_word(child) for child in node.children_by_field_name("destination")[:1] if is_output]
        return Simple([], scope, stdin="", inputs=[], outputs=outputs)
    parts = [child for child in node.named_children if not child.type.endswith("_redirect")]
    stdin = _piped_here_text(node)
    inputs: list[str] = []
    for redirect in _redirects(node):
        # In `git push >log --force`, the grammar takes the option for a second destination.
        destinations = redirect.children_by_field_name("destination")
        parts += destinations[1:] + redirect.children_by_field_name("argument")
        stdin = _here_text(redirect) or stdin
        if any(child.type == "<" for child in redirect.children):
            inputs += map(_word, destinations[:1])
    return Simple([_word(part) for part in parts], scope, stdin, inputs, outputs=[])


def simple_commands(script: str) -> Iterator[Simple]:
    """Yield a script's commands in their order, those in loops, functions and substitutions included."""
    if len(script) > limits.COMMAND_CHARS:
        raise TooLong
    tree = _PARSER.parse(f"{script}\n".encode("utf-8", "replace"))
    if tree.root_node.descendant_count > _MOST_NODES:
        raise TooLong
    waiting: list[tuple[Node, tuple[int, ...]]] = [(tree.root_node, ())]
    while waiting:
        node, scope = waiting.pop()
        if node.type in ("command", "file_redirect"):
            yield _simple(node, scope)
        elif node.type in _OWN_PROCESS:
            scope = (*scope, node.start_byte)
        waiting += [(child, scope) for child in reversed(node.named_children)]
