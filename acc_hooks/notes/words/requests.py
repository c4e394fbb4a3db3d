"""Tell a prompt that asks for something to be remembered, or lays down a standing rule."""

import re

from acc_hooks.system import data_files

EXPRESS = "express"  # "remember that …"
RULE = "rule"  # "from now on …"

_END_CHARS = 400  # of a paste, only the two ends are the user's own words
# The start of a sentence or clause, and the politeness that may follow it.
_LEAD = (
    r"(?:^|[.!?:;,\n—–]\s*|\s-\s)\s*(?:(?:please|pls|also|and|so|just|ok|okay|oh|btw|but|now|then|do|can you|could you|"
    r"would you|i want you to|i need you to|you should|you must|bitte|und|por favor|y|e|et|пожалуйста|и)[\s,]+){0,3}"
)
_RULE_VERBS = (
    "use|run|call|commit|push|write|add|ask|check|prefer|put|make|keep|edit|touch|delete|remove|include|start|answer|reply|"
    "respond|do|test|merge|deploy|create|change|modify|rebase|squash|sign|format|skip|install|mock|amend|force|name|show|tell|say"
)
_FORBIDS = (
    r"\b(?:never|not|no|stop|avoid|forbid\w*|without|ask|nie\w*|nicht|kein\w*|nunca|não|jamais|pas|non|mai|nooit|niet|asla|"
    r"nigdy|не|никогда|нельзя)\b|n'?t\b|不要|别|禁止|不能|不得|ないで|ないこと|ダメ|절대|하지 ?마|금지"
)


def _own_words(prompt: str) -> str:
    """Return the prompt in lower case, without code, quotations and the middle of a paste."""
    prose = "\n".join(prompt.split("```")[::2])
    lines = [line for line in prose.split("\n") if not line.lstrip().startswith((">", "//", "#"))]
    words = "\n".join(lines).strip().lower().replace("’", "'")
    if len(words) <= 2 * _END_CHARS:
        return words
    opening, _, _ = words[:_END_CHARS].partition("\n\n")
    _, _, closing = words[-_END_CHARS:].rpartition("\n\n")
    return f"{opening}\n{closing}"


def kind_of(prompt: str) -> str:
    """EXPRESS, RULE, or "" for any other prompt."""
    words = _own_words(prompt)
    forms = [
        (kind, pattern.replace("{LEAD}", _LEAD).replace("{VERBS}", _RULE_VERBS))
        for kind, needle, pattern in data_files.table("notes/words/requests.tsv")
        if needle in words
    ]
    if not forms:
        return ""
    unquoted = re.sub(r'`[^`\n]*`|"[^"\n]*"|“[^”\n]*”', "X", words)
    return next((kind for kind, pattern in forms if re.search(pattern, unquoted)), "")


def may_forbid(prompt: str) -> bool:
    return bool(re.search(_FORBIDS, _own_words(prompt)))
