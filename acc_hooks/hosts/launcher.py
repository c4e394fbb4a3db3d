"""The script that every wired hook runs. It holds this machine's paths, so that shared settings need none."""

import os
import shlex
import sys

from acc_hooks.hosts.base import GUARD, MORE, START, Host, Reply
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.system import paths

PART_OPTION = "--part"
_SCRIPT = """#!/bin/sh
# Written by `acc install`. Usage: hook start|more|prompt|guard|tools|stop [--part N] [--host NAME]
python={python}
scripts={scripts}
# An agent that an IDE starts may lack the XDG variables of the shell in which we were installed.
{folders}
[ ! -r "$scripts/folders.sh" ] || . "$scripts/folders.sh"
moment="$1"
shift
[ "$moment" != more ] || exec "$python" -I "$scripts/start.py" "$@"
[ "$moment" != guard ] || . "$scripts/no-guards.sh"
if [ "$moment" = start ] && ! "$python" -I "$scripts/works.py" </dev/null; then
    case "$(command -p cat)" in *ubagentStart* | *agent_id* | *PreComp*) exit 0 ;; esac
    case "$*" in
{notices}
    esac
    exit 0
fi
exec "$python" -I "$scripts/$moment.py" "$@"
"""


def _pinned_folders() -> str:
    folders = {"config": os.path.dirname(paths.config_file()), "data": paths.data(), "state": paths.state()}
    lines = []
    for kind, folder in folders.items():
        variable = paths.pin_variable(kind)
        pinning = f"{variable}={paths.for_shell(os.path.dirname(folder))}; export {variable}"
        lines.append(f"if [ -d {paths.for_shell(folder)} ]; then {pinning}; fi")
    return "\n".join(lines)


def _repair_command(host: Host) -> str:
    """Return the command that repairs this install, with the variables that the user's shell may lack."""
    words = []
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", host.variables.config):
        if os.environ.get(variable):
            words.append(f"{variable}={paths.for_shell(paths.absolute(os.environ[variable]))}")
    words += ["sh", paths.for_shell(paths.spare("install.sh"))]
    return " ".join(words) + host_option(host.name)


def _broken_notice(host: Host) -> str:
    """A branch of the launcher's `case`. The answer is made now, since there will be no Python to make it."""
    import json

    repair = _repair_command(host)
    cause = (
        "acc-hooks cannot run, as happens after a Python upgrade, so notes are neither recalled nor synced."
    )
    reply = Reply(
        f"{cause} Tell the user, who can repair it with: {repair}", f"{cause} Repair it with: {repair}"
    )
    answer = json.dumps(host.render(host.event_names.start, reply))
    arguments = f"'{host_option(host.name).strip()}'"
    return f"        {arguments}) printf %s {shlex.quote(answer)} ;;"


def script() -> str:
    return _SCRIPT.format(
        python=shlex.quote(sys.executable),
        scripts=shlex.quote(paths.bundled("hooks")),
        folders=_pinned_folders(),
        notices="\n".join(map(_broken_notice, HOSTS.values())),
    )


def host_option(host: str) -> str:
    """How a command names a host, with its leading space. The default one is not named."""
    if host == DEFAULT_HOST.name:
        return ""
    return f" --host {host}"


def command(moment: str, host: str) -> str:
    """Return a hook's command. It succeeds where acc-hooks is missing: exit status 2 would swallow the prompt."""
    inner = paths.relative(paths.launcher(), paths.home())
    plain = inner and not set(inner) & set('"$`\\')
    quoted = f'"$HOME/{inner}"' if plain else shlex.quote(paths.launcher())
    return f"{quoted} {moment}{host_option(host)} 2>/dev/null || true"


def further_commands(host: Host) -> dict[int, str]:
    """The start handlers after the first, by number."""
    numbers = range(2, host.start_handlers + 1)
    return {number: command(f"{MORE} {PART_OPTION} {number}", host.name) for number in numbers}


class Wire:
    """The commands that we give one event, for the tools of one `matcher`. An empty one means all."""

    def __init__(self, event: str, matcher: str, commands: list[str]) -> None:
        self.event = event
        self.matcher = matcher
        self.commands = commands

    def tools_missing_from(self, matcher: object) -> list[str]:
        """List the tools that a matcher in the settings lacks. An empty one has them all."""
        if not isinstance(matcher, str) or matcher in ("", "*", ".*"):
            return []
        return [tool for tool in self.matcher.split("|") if tool and tool not in matcher.split("|")]


def wiring(host: Host) -> list[Wire]:
    found = []
    for event, moment in host.events.items():
        commands = [command(moment, host.name)]
        if moment == START and event != host.event_names.compaction:
            commands += further_commands(host).values()
        found.append(Wire(event, host.matcher(event), commands))
    if host.tools.guard_matcher:
        found.append(
            Wire(host.event_names.before_tool, host.tools.guard_matcher, [command(GUARD, host.name)])
        )
    if host.tools.read_matcher:
        found.append(
            Wire(
                host.event_names.before_tool,
                host.tools.read_matcher,
                [command(f"{GUARD} --reads", host.name)],
            )
        )
    return found


def is_ours(handler: object) -> bool:
    line = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(line, str) and any(f"{paths.APP}/hook{quote} " in line for quote in ('"', "'", ""))


def is_present() -> bool:
    return os.access(paths.launcher(), os.X_OK)
