"""Tell a prompt that asks for something to be remembered, or lays down a standing rule."""

# ruff: noqa: E501
from __future__ import annotations

import re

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
# (kind, text that the prompt must have, what must then match). The first spares compiling the second.
_FORMS = (
    (EXPRESS, "remember", _LEAD + r"remember(?:\s*[:,]| (?:that|this|it|i|we|my|our|never|always|not)\b| for\b)(?![^.!\n]*\?)"),
    (EXPRESS, "remember", r"\b(?:can|could|would) you (?:please )?remember (?:that|this|it|i|we|my|our|to (?:always|never))\b"),
    (EXPRESS, "remember", r"\bremember (?:this|that|it) for\b|\bworth remembering\b|" + _LEAD + r"remember\b[^.?!\n]*, (?:ok|okay|please)\b"),
    (EXPRESS, "reme", _LEAD + r"remem?ber\b[^.?!\n]*\b(?:always|never|in (?:the )?future|from now)\b"),
    (EXPRESS, "remember", r"^(?:please )?remember (?!to\b|me\b|when|how|wh|if\b|the time)[^?]*$"),
    (EXPRESS, "down", _LEAD + r"(?:write|jot) (?:this|that|it) down\b"),
    (EXPRESS, "th", _LEAD + r"(?:save|store|record) (?:this|that) (?:somewhere|as a (?:preference|rule|note)|for (?:later|next time|(?:the )?future))"),
    (EXPRESS, "memor", r"\b(?:save|add|put|write|store|commit|note|record)\b[^.\n]{0,30}\b(?:to|in|into) your memory\b"),
    (EXPRESS, "memor", _LEAD + r"(?:(?:save|add|write|commit) (?:this|that|it) (?:down )?(?:to|as a) memory\b|memori[sz]e\b|(?:save|add) to memory\b|update your memory\b)"),
    (EXPRESS, "note", _LEAD + r"(?:(?:make|take|save|keep) a note\b|note (?:(?:this|that|it) )?(?:down|for (?:the )?(?:future|later|next time)))"),
    (EXPRESS, "merk", r"\bmerke? dir\b|\bdir (?:das |bitte )*merken\b"),
    (EXPRESS, "recuerda", _LEAD + r"recuerda(?: que| esto|:)"),
    (EXPRESS, "memori", _LEAD + r"(?:memoriza|memorizza|memorize)\b|\b(?:guarda|salve|salva)\w* (?:\w+ )?(?:en (?:tu |la )?|na (?:sua )?|in )memoria\b"),
    (EXPRESS, "lembr", _LEAD + r"lembr[ea](?:-se|-te)?(?: de)?(?: que| disso|:)"),
    (EXPRESS, "iens", _LEAD + r"(?:retiens|souviens-toi)\b"),
    (EXPRESS, "rappelle-toi", _LEAD + r"rappelle-toi (?:que|qu'|de ça)"),
    (EXPRESS, "ricorda", _LEAD + r"ricorda(?:ti)?(?: che| questo|:)"),
    (EXPRESS, "onthoud", _LEAD + r"onthoud\b"),
    (EXPRESS, "zapamiętaj", r"\bzapamiętaj\b"),
    (EXPRESS, "запам", r"\bзапам'?ятай"),
    (EXPRESS, "запомни", r"\bзапомни(?:те)?\b"),
    (EXPRESS, "unutma", r"\b(?:bunu|şunu) unutma\b|(?:^|[.!]\s*)unutma[:,]"),
    (EXPRESS, "aklında", r"\baklında (?:tut|bulunsun)\b"),
    (EXPRESS, "记", r"(?:^|[，。！：,.\s]|请|帮我|你要)(?:记住(?!我|密码|登录)|记一下|记下来)"),
    (EXPRESS, "記住", r"(?:^|[，。！：,.\s]|請)記住(?!我|密碼)"),
    (EXPRESS, "覚え", r"覚えて(?:おいて|おけ|おく(?:こと|ように)|ください|ね|[。:：、]|$)|覚えといて"),
    (EXPRESS, "記憶して", r"記憶して(?:おいて|ください|[。:：、]|$)"),
    (EXPRESS, "기억", r"기억\s?(?:해\s?(?:줘|둬|두|주세요|놔)|하세요|해[.:!,]|해$)"),
    (EXPRESS, "note ", _LEAD + r"note (?:ça|cela|bien)\b"),
    (EXPRESS, "ntate", r"\bap[úu]ntate\b"),
    (EXPRESS, "memória", r"\b(?:guard|salv)\w+ (?:\w+ )?na (?:sua )?memória\b"),
    (EXPRESS, "segnati", r"\bsegnati\b"),
    (EXPRESS, "メモして", r"メモしておいて"),
    (EXPRESS, "메모해", r"메모해\s?(?:둬|두|줘|놔)"),
    (RULE, "forget", _LEAD + r"(?:don'?t|do not|never) forget(?: that| this|:)"),
    (RULE, "in mind", r"\b(?:keep|bear) (?:this |that |it )?in mind (?:going forward|for (?:next time|later|(?:the )?future))"),
    (RULE, "here on", r"\bfrom here on\b"),
    (RULE, "future", r"\b(?:know|note) for the future\b|\bfor future sessions\b"),
    (RULE, "you", _LEAD + r"(?:whenever|every time|each time|any ?time) you\b"),
    (RULE, "you", r"\byou (?:to|should|must) (?:always|never)\b"),
    (RULE, "stop ", _LEAD + r"stop (?:adding|using|writing|putting|asking|running|committing|doing|making)\b"),
    (RULE, "no more", _LEAD + r"no more \w+[^.\n]{0,40}\b(?:please|thanks|ever)\b"),
    (RULE, "habit", r"\bmake it a habit\b"),
    (RULE, "standing", r"\bstanding (?:instruction|order)\b"),
    (RULE, "all my", r"\bin all my (?:projects|repos)\b"),
    (RULE, "session", r"\bin (?:any|every) (?:other |future )?session\b"),
    (RULE, "telling you", r"\btime i'm telling you\b"),
    (RULE, "zukunft", _LEAD + r"in zukunft\b"),
    (RULE, "chste mal", r"\bfürs nächste mal\b"),
    (RULE, "avenir", _LEAD + r"[àa] l'avenir\b"),
    (RULE, "próxima", _LEAD + r"para la próxima\b"),
    (RULE, "daqui", r"\bdaqui (?:pra|para a|em) (?:frente|diante)\b"),
    (RULE, "futuro", r"(?:^|[.,] ?| e )in futuro\b"),
    (RULE, "mai ", _LEAD + r"non \w+(?:re|rre) mai\b"),
    (RULE, "момента", r"\bс этого момента\b"),
    (RULE, "на будущее", _LEAD + r"на будущее\b"),
    (RULE, "unutma", r"\w+(?:ğ[ıiuü]m[ıiuü]z[ıiuü]|ğ[ıiuü]n[ıiuü]) unutma\b"),
    (RULE, "asla", r"(?:^|[.!] )asla\b[^.]*m[ae]\b"),
    (RULE, "her zaman", r"(?:^|[.!] )her zaman\b[^.]*\b(?:sor|kullan|yaz|çalıştır)\b"),
    (RULE, "次回から", r"次回から"),
    (RULE, "絶対に", r"絶対に.{0,20}ないで"),
    (RULE, "다음부터", r"다음부터"),
    (RULE, "절대", r"절대.{0,20}지\s?마"),
    (RULE, "now on", r"\bfrom now on\b"),
    (RULE, "forward", r"\b(?:going|moving) forward,|" + _LEAD + r"(?:going|moving) forward\b"),
    (RULE, "future", _LEAD + r"(?:in (?:the )?future|for future reference),?\s+(?:please|always|never|don'?t|do not|use|ask)\b|\bfor future reference\b|\bin (?:all )?future sessions\b"),
    (RULE, "next time", _LEAD + r"next time,?\s+(?:please|just|always|never|don'?t|do not|use|ask|run|check)\b"),
    (RULE, "always", _LEAD + rf"always (?:{_RULE_VERBS})\b"),
    (RULE, "ever", _LEAD + rf"(?:never(?:,? ever,?)?|don'?t ever|do not ever) (?:again\b|(?:{_RULE_VERBS})\b)"),
    (RULE, "again", _LEAD + rf"(?:don'?t|do not) (?:{_RULE_VERBS})\b[^.\n]{{0,60}}\bever again\b"),
    (RULE, "rule", _LEAD + r"(?:new rule|standing rule|as a (?:general )?rule)[:,]"),
    (RULE, "told you", r"\b(?:i(?:'ve| have)?(?: already)?) told you (?:before |already )?(?:not to|never|to (?:always|never|stop|use))\b"),
    (RULE, "ab ", r"\bab (?:jetzt|sofort)\b"),
    (RULE, "nftig", _LEAD + r"(?:zu)?künftig\b"),
    (RULE, "nie", _LEAD + r"(?:(?:benutze|verwende|nutze|führe|mach|pushe) (?:bitte )?nie(?:mals)?\b|nie wieder\b|niemals\b)"),
    (RULE, "ahora", r"\b(?:a partir de|desde) ahora\b|\bde ahora en adelante\b"),
    (RULE, "agora", r"\ba partir de agora\b|\bde agora em diante\b"),
    (RULE, "nunca", _LEAD + r"nunca (?:más|mais|uses?|ejecutes|hagas|execute|rode|faça|mexa|toques|edites?)\b"),
    (RULE, "sormais", r"\bd[ée]sormais\b"),
    (RULE, "navant", r"\bdor[ée]navant\b"),
    (RULE, "maintenant", r"\b[àa] partir de maintenant\b"),
    (RULE, "jamais", _LEAD + r"n(?:e |')\w+ (?:plus )?jamais\b"),
    (RULE, "ora in", r"\bd'ora in (?:poi|avanti)\b"),
    (RULE, "voortaan", r"\bvoortaan\b"),
    (RULE, "od teraz", r"\bod teraz\b"),
    (RULE, "впредь", r"\bвпредь\b"),
    (RULE, "отныне", r"\bотныне\b"),
    (RULE, "никогда", _LEAD + r"(?:больше )?никогда (?:больше )?не \w+(?:й|йте|и|ите|ь)\b"),
    (RULE, "всегда", _LEAD + r"всегда \w+(?:й|йте)\b"),
    (RULE, "bundan", r"\bbundan (?:sonra|böyle)\b"),
    (RULE, "以后", r"以后(?:[^，。]{0,8}都|请|不要|别|一律|永远|必须|记得)"),
    (RULE, "现在", r"从现在(?:起|开始)"),
    (RULE, "永远不要", r"永远不要"),
    (RULE, "今後", r"今後は"),
    (RULE, "これからは", r"これからは"),
    (RULE, "앞으로", r"앞으로(?:는| 항상| 절대)"),
)  # fmt: skip
_FORBIDS = (
    r"\b(?:never|not|no|stop|avoid|forbid\w*|without|ask|nie\w*|nicht|kein\w*|nunca|não|jamais|pas|non|mai|nooit|niet|asla|"
    r"nigdy|не|никогда|нельзя)\b|n'?t\b|不要|别|禁止|不能|不得|ないで|ないこと|ダメ|절대|하지 ?마|금지"
)


def _own_words(prompt: str) -> str:
    """Without code, quotations and the middle of a paste, in lower case."""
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
    forms = [(kind, pattern) for kind, needle, pattern in _FORMS if needle in words]
    if not forms:
        return ""
    unquoted = re.sub(r'`[^`\n]*`|"[^"\n]*"|“[^”\n]*”', "X", words)
    return next((kind for kind, pattern in forms if re.search(pattern, unquoted)), "")


def may_forbid(prompt: str) -> bool:
    return bool(re.search(_FORBIDS, _own_words(prompt)))
