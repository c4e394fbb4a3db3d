"""Find the simple commands of a script by bash's grammar. The parser is slow to load."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from acc_hooks.base import limits
from acc_hooks.shell.simple import Simple, TooLong
from acc_hooks.shell.wrappers import found_by

_PARSER = Parser(Language(tree_sitter_bash.language()))
_MOST_UPSTREAM = 4
_MOST_LOOP_VALUES = 8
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


def _values(node: Node) -> list[str]:
    """Return a word, or those of the `for` loop whose variable it is."""
    word = _word(node)
    loop = node.parent if re.fullmatch(r"\$\{?\w+\}?", word) else None
    while loop:
        variable = loop.child_by_field_name("variable") if loop.type == "for_statement" else None
        if variable and _text(variable) == word.strip("${}"):
            return [_word(value) for value in loop.children_by_field_name("value")[:_MOST_LOOP_VALUES]] or [
                word
            ]
        loop = loop.parent
    return [word]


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


def _upstream(command: Node) -> list[Node]:
    """List the commands that feed one through a pipe. The grammar puts `| bash` inside a here-document's redirect."""
    found = []
    node: Node | None = command
    while node and node.parent and node.parent.type in ("pipeline", "redirected_statement"):
        if node.parent.type == "pipeline":
            found += [each for each in node.parent.named_children if each.end_byte <= node.start_byte]
        node = node.parent
    if node and node.parent and node.parent.type == "heredoc_redirect":
        found.append(node.parent)
    return found


def _fed(command: Node) -> tuple[str, list[str], list[str]]:
    """Return the text, the names and the files that may come to a command through a pipe."""
    texts = []
    names: list[str] = []
    inputs: list[str] = []
    for node in _upstream(command)[-_MOST_UPSTREAM:]:
        program, *arguments = [_word(child) for child in node.named_children] or [""]
        operands = [word for word in arguments if not word.startswith("-")]
        if node.type == "heredoc_redirect":
            texts.append(_here_text(node))
        elif program in ("echo", "printf"):
            texts.append(" ".join(operands).replace("\\n", "\n"))
        elif program == "cat":
            inputs += operands
            continue
        names += found_by(arguments) if program == "find" else operands
    return "\n".join(texts), names, inputs


def _simple(node: Node, scope: tuple[int, ...]) -> Simple:
    """Convert a command's node. A redirect to a file gives a command with no words."""
    if node.type == "file_redirect":
        is_output = any(child.type in _OUTPUTS for child in node.children)
        outputs = [
            word
            for child in node.children_by_field_name("destination")[:1]
            if is_output
            for word in _values(child)
        ]
        return Simple([], scope, stdin="", piped=[], inputs=[], outputs=outputs)
    parts = [child for child in node.named_children if not child.type.endswith("_redirect")]
    stdin, piped, inputs = _fed(node)
    for redirect in _redirects(node):
        # In `git push >log --force`, the grammar takes the option for a second destination.
        destinations = redirect.children_by_field_name("destination")
        parts += destinations[1:] + redirect.children_by_field_name("argument")
        stdin = _here_text(redirect) or stdin
        if any(child.type == "<" for child in redirect.children):
            inputs += map(_word, destinations[:1])
    return Simple([word for part in parts for word in _values(part)], scope, stdin, piped, inputs, outputs=[])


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
