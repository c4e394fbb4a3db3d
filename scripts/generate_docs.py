"""Write the docs that come from the code. With --check, fail if any is stale instead."""

import re
import sys
from pathlib import Path

import click

from acc_hooks.cli.main import sections
from acc_hooks.stores.checks.findings import RULES
from acc_hooks.user.config import SETTINGS

DOCS = Path(__file__).resolve().parents[1] / "docs"
CODE_RANGES = {
    "ACC00": "Plain notes (ACC009, ACC010, ACC012 to ACC014 and ACC016 also cover the graph and plans)",
    "ACC05": "Local notes",
    "ACC10": "The team graph",
    "ACC20": "Plans",
}


def help_of(command, parent):
    context = click.Context(command, parent, command.name, terminal_width=110, help_option_names=[])
    if isinstance(command, click.Group):
        return "".join(help_of(inner, context) for inner in command.commands.values())
    return f"### {context.command_path}\n\n```\n{command.get_help(context)}\n```\n\n"


def commands():
    top = click.Context(click.Command("acc"), info_name="acc")
    return "".join(
        f"## {title}\n\n" + "".join(help_of(c, top) for c in listed) for title, listed in sections().items()
    )


def codes():
    lines, titles = [], dict(CODE_RANGES)
    for code, rule in RULES.items():
        if title := titles.pop(code[:5], None):
            lines += ["", f"## {title}", "", "| Code | Severity | Meaning | Remedy |", "|---|---|---|---|"]
        lines.append(f"| {code} | {rule.severity} | {rule.meaning} | {rule.remedy} |")
    return "\n".join(lines)


def settings():
    def shown(value):
        return (
            f"`{value:g}`" if isinstance(value, float) else f"`{str(value).lower()}`" if value != "" else ""
        )

    rows = (f"| `{key}` | {shown(default)} | {meaning} |" for key, (default, meaning) in SETTINGS.items())
    return "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])


def main():
    stale = []
    for name, generate in {
        "commands.md": commands,
        "diagnostics.md": codes,
        "configuration.md": settings,
    }.items():
        old = (DOCS / name).read_text()
        before, opening, _, closing, after = re.split(r"(<!-- (?:generated .*|end generated) -->)", old)
        new = f"{before}{opening}\n\n{generate().strip()}\n\n{closing}{after}"
        if new != old and "--check" in sys.argv:
            stale.append(name)
        elif new != old:
            (DOCS / name).write_text(new)
    return f"Stale: {', '.join(stale)}. Run scripts/generate_docs.py." if stale else 0


if __name__ == "__main__":
    sys.exit(main())
