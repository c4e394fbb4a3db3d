"""What we need to know about an agent client. The defaults are the protocol that most of them share."""

import json
import os
from typing import Any, NamedTuple

from acc_hooks.base import budget, limits
from acc_hooks.system import files, paths

# The moments. Each is one script in `hooks/`, and the launcher's first argument.
START = "start"
PROMPT = "prompt"
TOOLS = "tools"
STOP = "stop"
GUARD = "guard"
MORE = "more"  # stands for START in each handler after the first
# The most that one hook injects. Past 10,000, Claude Code and Codex mangle the text.
CAP = 9800
HELD = "acc-hooks: held"  # opens the reason of a call that a guard holds

_TIMEOUT_SECONDS = {START: 60, PROMPT: 10, TOOLS: 10, GUARD: 10, STOP: 5}
_UNSET_EXIT_SECONDS = 1.5  # what a plugin gets, or a hook without a `timeout`


def text_in(source: Any, *keys: str) -> str:
    """The first of the keys that holds text. Payloads are never trusted to have the usual shape."""
    if not isinstance(source, dict):
        return ""
    for key in keys:
        value = source.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def renamed(given: object, names: dict[str, str]) -> dict[str, Any]:
    """A tool's input, with its keys as Claude Code names them."""
    if not isinstance(given, dict):
        return {}
    return {names.get(key) or key: value for key, value in given.items()}


def read_settings(file: str, *, allows_comments: bool = False) -> dict[str, Any]:
    """Read a host's settings; empty if the file is missing or broken. `acc doctor` reports the latter."""
    source = files.read_text(file)
    try:
        if allows_comments and ("//" in source or "/*" in source):
            from acc_hooks.hosts import commented_json

            source = commented_json.without_comments(source)
        found = json.loads(source)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


class Reply:
    """A hook's answer, for any host.

    `context` is for the model and `message` for the user. Before a tool runs, `new_input` replaces the call's input,
    a `refusal` keeps it from running, and a `question` leaves that to the user.
    """

    def __init__(
        self,
        context: str = "",
        message: str = "",
        new_input: dict[str, Any] | None = None,
        refusal: str = "",
        question: str = "",
    ) -> None:
        self.context = context
        self.message = message
        self.new_input = new_input
        self.refusal = refusal
        self.question = question
        self.permits = False  # the call, without the host's usual question
        self.go_on = ""  # at a turn's end, the text for one more


class NativeMemory:
    """A host's own memory feature, in one session. `set_in` is the settings file that chose its `folder`."""

    folder = ""
    set_in = ""
    enabled = True
    loads_files = True

    def uses(self, root: str) -> bool:
        return self.enabled and bool(self.folder) and paths.relative(self.folder, root) == ""

    def loads_index_of(self, root: str) -> bool:
        return self.uses(root) and self.loads_files


class EventNames(NamedTuple):
    """What a host calls the events that we have to tell apart."""

    start: str = "SessionStart"
    subagent_start: str = "SubagentStart"
    before_tool: str = "PreToolUse"
    turn_end: str = "Stop"
    session_end: str = "SessionEnd"
    compaction: str = ""  # for a host that fires no start after it has summarised the conversation


class Tools(NamedTuple):
    """A host's tools, by their names in lower case, and as matchers in its settings."""

    reading: tuple[str, ...] = ("read", "notebookread")
    writing: tuple[str, ...] = ("write", "edit", "multiedit", "notebookedit", "apply_patch")
    task: tuple[str, ...] = ("agent", "task")
    output: tuple[str, ...] = ()  # those that fetch the output of a command in the background
    guard_matcher: str = ""  # for those that run commands or change files. Empty means no guards.
    read_matcher: str = (
        ""  # for the reads that a hook must permit, where the tools hook is not wired for them
    )


class Variables(NamedTuple):
    config: str = ""  # moves the host's config folder
    shell: str = ""  # is set for the commands that its agent runs
    session: str = ""  # likewise, to the session's id


class Host:
    name = ""
    title = ""
    file_name = "settings.json"
    owns_file = False  # whether that file is ours alone, and goes when we do
    allows_comments = False  # in that file
    events: dict[str, str] = {}  # the moment of each event that we wire
    other_events: dict[str, str] = {}  # likewise for those that we only understand
    event_names = EventNames()
    tools = Tools()
    variables = Variables()
    may_start_late = False  # whether the start's text may have to wait for a prompt or a tool call
    start_survives_resume = True  # whether a start's text is still in context then
    start_handlers = 1  # how many carry the text that a context starts with, each with a cap of its own
    timeout_units_per_second = 1
    longest_exit_seconds = limits.EXIT_HOOK_SECONDS
    needs_inbox = True  # whether its sandbox may keep the agent out of the store
    store_setting = ""  # the key in its settings that names its memory folder
    folders_setting: tuple[
        str, ...
    ] = ()  # the nested keys of its list of folders that every project may open
    can_permit = False  # a read or a write, about which it would otherwise ask
    can_redirect = False  # whether a hook can change a write's input, and permit it
    injects_before_tool = False  # whether a call that is not refused can bring text
    scopes_skills = (
        False  # whether a skill's `paths` keep it off the model's list until such a file is touched
    )
    reports_batches = False  # whether an event follows each batch of calls, those that were held included
    install_notice = ""

    # Set-up

    @property
    def folder(self) -> str:
        return paths.absolute(os.environ.get(self.variables.config) or self.usual_folder)

    @property
    def usual_folder(self) -> str:
        return paths.absolute(f"~/.{self.name}")

    @property
    def settings_file(self) -> str:
        return os.path.join(self.folder, self.file_name)

    @property
    def is_wired(self) -> bool:
        """Tell whether the settings name our hooks. This goes by the text, in case the file no longer parses."""
        return f"{paths.APP}/hook" in files.read_text(self.settings_file)

    def timeout(self, event: str) -> int:
        """Return a hook's time limit, in the host's own unit."""
        seconds = _TIMEOUT_SECONDS[self.events.get(event, GUARD)]
        if event == self.event_names.session_end:
            seconds = self.longest_exit_seconds  # the hook itself keeps to `sync.exit_wait_seconds`
        return seconds * self.timeout_units_per_second

    def matcher(self, event: str) -> str:
        """The tools for which an event is wired. Empty means all."""
        return ""

    def companions(self) -> dict[str, str]:
        """Further files that it needs from us, each with its text."""
        return {}

    def obstacles(self) -> list[str]:
        """A sentence for each setting that keeps our hooks from running, beside the user's own `disableAllHooks`."""
        return []

    def has_old_memories(self) -> bool:
        """Whether its config folder holds memories that it stops loading once it uses our store."""
        return False

    def native_memory(self, launch_folder: str) -> NativeMemory | None:
        return None

    # Reading a payload

    def recognises(self, payload: dict[str, Any]) -> bool:
        """Whether a payload is surely this host's, whichever host the hook was wired for."""
        return False

    def normalised(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Return the payload with its fields as Claude Code names them."""
        return payload

    def last_summary(self, transcript: str) -> str:
        """Return a mark that changes whenever the host has summarised the conversation, if no event tells of that."""
        return ""

    def launch_folder(self, working_folder: str) -> str:
        return working_folder

    def failed_output(self, call: dict[str, Any], command: str) -> str:
        """The output of a command that failed; "" if it did not."""
        output = text_in(call, "tool_response")
        if output.startswith("Exit code "):
            return text_in(call, "error", "error_message") or output
        return text_in(call, "error", "error_message")

    def was_held(self, call: dict[str, Any]) -> bool:
        """Whether a call that is reported as done was refused or turned down as invalid, and never ran."""
        return False

    def approved_plan(self, call: dict[str, Any]) -> str:
        """Return the plan that the user has approved in a call, or ""."""
        return ""

    # Answering

    def is_attended(self) -> bool:
        """Whether a person is surely there, and sees each answer of the agent."""
        return False

    def hides_messages(self) -> bool:
        """Whether a line for the user surely goes unseen in this session."""
        return False

    def may_rewind(self) -> bool:
        """Tell whether the user can take back a prompt that has been answered."""
        return False

    def folder_for_copies(self, transcript: str) -> str:
        """Return a folder that the agent can read in this project alone, if it cannot be let into a store."""
        return ""

    def own_memory_folder(self, transcript: str) -> str:
        """Return the folder in which the host tells its agent to save notes, if that cannot be the store."""
        return ""

    def loses_prompt_after_start(self) -> bool:
        """Whether text that is given at the start would cost the user's first prompt later on."""
        return False

    def can_ask_user(self) -> bool:
        """Whether a `Reply.question` reaches the user, or else safely refuses the call."""
        return False

    def size(self, text: str) -> int:
        """What a text takes of the cap."""
        return budget.utf16_length(text)

    def can_inject(self, event: str) -> bool:
        return True

    def small_model(self) -> list[str]:
        """Return a command that has a small model of the session's own provider answer its standard input."""
        return []

    def can_tell_user(self, event: str) -> bool:
        return event != self.event_names.session_end

    def another_turn(self, text: str) -> dict[str, Any]:
        """The answer that keeps the agent from stopping, and gives it `text`."""
        return {"decision": "block", "reason": text}

    def exit_seconds(self, wired_timeout: float | None) -> float:
        """How long the hook at a session's end may run."""
        if wired_timeout is None:
            return _UNSET_EXIT_SECONDS
        return min(wired_timeout / self.timeout_units_per_second, self.longest_exit_seconds)

    def render(self, event: str, reply: Reply) -> dict[str, Any]:
        """Turn a reply into the host's JSON; empty if there is nothing to say."""
        specific: dict[str, Any] = {}
        if reply.context:
            specific["additionalContext"] = reply.context
        if reply.new_input:
            specific["updatedInput"] = reply.new_input
        if reply.refusal:
            specific["permissionDecision"] = "deny"
            specific["permissionDecisionReason"] = reply.refusal
        elif reply.permits:
            specific["permissionDecision"] = "allow"
        elif reply.question:
            specific["permissionDecision"] = "ask"
            specific["permissionDecisionReason"] = reply.question
        answer: dict[str, Any] = {}
        if reply.message:
            answer["systemMessage"] = reply.message
        if reply.go_on:
            answer |= self.another_turn(reply.go_on)
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
        return answer
