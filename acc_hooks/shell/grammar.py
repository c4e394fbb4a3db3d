"""Find the simple commands of a script by bash's grammar. The parser is slow to load."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from acc_hooks.base import limits
from acc_hooks.shell import expansion
from acc_hooks.shell.expansion import Known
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


def _printed(command: Node) -> list[str]:
    """Return the names that a command may print: what `find` finds, or else its operands."""
    program, *arguments = [_word(child) for child in command.named_children] or [""]
    if program == "find":
        return found_by(arguments)
    return [] if program == "cat" else [word for word in arguments if not word.startswith("-")]


def _values(node: Node, known: Known) -> list[str]:
    """Return the words that the shell may make of one."""
    word = _word(node)
    if node.type in ("raw_string", "ansi_c_string"):
        return [word]
    is_listing = node.type == "command_substitution" and word[2:-1] not in known
    if is_listing and node.named_children and node.named_children[0].type == "command":
        return _printed(node.named_children[0]) or [word]
    has_bare_brace = any(_text(child) == "{" for child in node.children)
    words = expansion.of_braces(word) if has_bare_brace else [word]
    values = [value for each in words for value in expansion.of_variables(each, known)]
    is_bare_variable = node.type in ("simple_expansion", "expansion")
    return " ".join(values).split() if is_bare_variable else values


def _assigned(node: Node, known: Known) -> Known:
    """Return the variable that an assignment, a `for` or a `while read` sets, with its values."""
    if node.type == "while_statement":
        reading = re.match(r"while\s+(?:IFS=\S*\s+)?read\s+(?:-\w+\s+)*(\w+)", _text(node))
        return {reading[1]: _fed(node)[1]} if reading else {}
    is_for_one_command = node.parent is not None and node.parent.type == "command"
    name = node.child_by_field_name("name") or node.child_by_field_name("variable")
    if name is None or is_for_one_command:
        return {}
    values = [value for child in node.children_by_field_name("value") for value in _values(child, known)]
    return {_text(name): values[:_MOST_LOOP_VALUES]}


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
        names += _printed(node)
    return "\n".join(texts), names, inputs


def _simple(node: Node, scope: tuple[int, ...], known: Known) -> Simple:
    """Convert a command's node. A redirect to a file gives a command with no words."""
    if node.type == "file_redirect":
        is_output = any(child.type in _OUTPUTS for child in node.children)
        outputs = [
            word
            for child in node.children_by_field_name("destination")[:1]
            if is_output
            for word in _values(child, known)
        ]
        return Simple([], scope, stdin="", piped=[], inputs=[], outputs=outputs)
    parts = [child for child in node.named_children if not child.type.endswith("_redirect")]
    parts = [
        part.named_children[0] if part.type == "command_name" and part.named_children else part
        for part in parts
    ]
    stdin, piped, inputs = _fed(node)
    for redirect in _redirects(node):
        # In `git push >log --force`, the grammar takes the option for a second destination.
        destinations = redirect.children_by_field_name("destination")
        parts += destinations[1:] + redirect.children_by_field_name("argument")
        stdin = _here_text(redirect) or stdin
        if any(child.type == "<" for child in redirect.children):
            inputs += map(_word, destinations[:1])
    words = [word for part in parts for word in _values(part, known)]
    return Simple(words, scope, stdin, piped, inputs, outputs=[])


def simple_commands(script: str, folder: str) -> Iterator[Simple]:
    """Yield a script's commands in their order, those in loops, functions and substitutions included."""
    if len(script) > limits.COMMAND_CHARS:
        raise TooLong
    tree = _PARSER.parse(f"{script}\n".encode("utf-8", "replace"))
    if tree.root_node.descendant_count > _MOST_NODES:
        raise TooLong
    known = expansion.known_in(folder)
    waiting: list[tuple[Node, tuple[int, ...]]] = [(tree.root_node, ())]
    while waiting:
        node, scope = waiting.pop()
        if node.type in ("command", "file_redirect"):
            yield _simple(node, scope, known)
        elif node.type in ("variable_assignment", "for_statement", "while_statement"):
            known |= _assigned(node, known)
        elif node.type in _OWN_PROCESS:
            scope = (*scope, node.start_byte)
        waiting += [(child, scope) for child in reversed(node.named_children)]
