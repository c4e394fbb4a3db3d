"""A machine with a personal store and a `work` store that claims acme/*, and agents that write as Claude Code does."""

import json
import re
import uuid
from pathlib import Path

from tests.support.machine import bare_remote, everything_in, line, note, write

PERSONAL_URL = "git@example.invalid:me/memory.git"
HEADLESS = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}


class Agent:
    """A session in one project. Its user says `answer` to every question; with None, nobody is there."""

    def __init__(self, machine, project, session, answer=None, has_hooks=True):
        self.machine = machine
        self.project = project
        self.session = session
        self.answer = answer
        self.has_hooks = has_hooks
        self.env = {"CLAUDE_PROJECT_DIR": str(project), **(HEADLESS if answer is None else {})}
        self.fields = {"session": session, "cwd": str(project), "env": self.env}
        self.questions = []
        self.said = ""  # all that the hooks have told it
        self.unreported = []
        local = project / ".claude/settings.local.json"
        named = json.loads(local.read_text()).get("autoMemoryDirectory") if local.exists() else None
        self.memory = Path(named.replace("~", str(machine.home), 1)) if named else machine.store

    def hook(self, event, **fields):
        return self.machine.hook(event, **self.fields, **fields) if self.has_hooks else {}

    def _log(self, **record):
        file = (
            self.machine.home
            / ".claude/projects"
            / re.sub(r"\W", "-", str(self.project))
            / f"{self.session}.jsonl"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(file, "a") as transcript:
            transcript.write(json.dumps({"cwd": self.fields["cwd"], **record}) + "\n")

    def begin(self):
        self._log(type="user", message={"content": "go on"})
        self.hook("UserPromptSubmit", prompt="go on")
        return self

    def _before(self, tool, tool_input, call_id):
        """The input with which the call runs; None if it does not."""
        if not self.has_hooks:
            return tool_input
        decision = self.machine.before(tool, tool_input, tool_use_id=call_id, **self.fields)
        self.said += decision.get("additionalContext", "")
        if decision.get("permissionDecision") == "ask":
            self.questions.append(decision["permissionDecisionReason"])
            if not self.answer:
                return None
        if decision.get("permissionDecision") == "deny":
            return None
        return decision.get("updatedInput", tool_input)

    def _perform(self, tool, given, is_redirected):
        if tool == "Bash":
            env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.session}
            done = self.machine.run(
                "bash", "-c", given["command"], cwd=self.fields["cwd"], env=env, check=False
            )
            return done.stdout + done.stderr
        file = Path(given["file_path"])
        if tool == "Write":
            source = given["content"]
        else:
            assert given["old_string"] in file.read_text()
            source = file.read_text().replace(given["old_string"], given["new_string"], 1)
        is_stamped = (
            file.is_relative_to(self.memory) and not is_redirected and "originSessionId" not in source
        )
        if is_stamped:
            source = source.replace("metadata:\n", f"metadata:\n  originSessionId: {self.session}\n", 1)
        write(file, source)
        return "done"

    def call(self, tool, reports=True, **tool_input):
        """The tool's output, or None if the call was held. Unless it `reports`, the hook after it is still to come."""
        tool_input = {key: str(value) for key, value in tool_input.items()}
        call_id = uuid.uuid4().hex
        given = self._before(tool, tool_input, call_id)
        self._log(
            type="assistant",
            message={"content": [{"type": "tool_use", "id": call_id, "name": tool, "input": tool_input}]},
        )
        if given is None:
            return None
        output = self._perform(tool, given, given.get("file_path") != tool_input.get("file_path"))
        self.unreported.append(
            {"tool_name": tool, "tool_input": tool_input, "tool_use_id": call_id, "tool_response": output}
        )
        if reports:
            self.report_calls()
        return output

    def report_calls(self):
        calls, self.unreported = self.unreported, []
        if calls:
            self.said += (
                self.hook("PostToolBatch", tool_calls=calls)
                .get("hookSpecificOutput", {})
                .get("additionalContext", "")
            )

    def report(self, tool, **tool_input):
        """Only the hook after a call, as when the one before it is not wired."""
        return self.machine.tool(tool, tool_input, **self.fields)

    def run(self, command, **options):
        return self.call("Bash", command=command, **options)

    def write(self, file, content, **options):
        return self.call("Write", file_path=file, content=content, **options)

    def edit(self, file, old, new, **options):
        return self.call("Edit", file_path=file, old_string=old, new_string=new, **options)

    def save(self, name, body, reports=True, **keys):
        """As the host tells it to: a note in the memory folder, and then its index line."""
        index = self.memory / "MEMORY.md"
        if self.write(self.memory / f"{name}.md", note(name, body, **keys), reports=reports):
            self.write(index, index.read_text() + line(name, f"{body} hook"), reports=reports)

    def stop(self):
        """What the user is told."""
        self.report_calls()
        reply = self.hook("Stop")
        self.machine.settle()
        return reply.get("systemMessage", "")


class Workplace:
    """`blog` is the user's own project, `shop` is the employer's, and `lib` is of an owner with no answer."""

    def __init__(self, machine, folder, claim=True, remote=True):
        self.machine = machine
        self.remotes = {name: folder / f"{name}.git" for name in ("personal", "work")}
        for path in self.remotes.values():
            if not path.exists():
                bare_remote(machine, path)
        machine.git("config", "--global", "user.email", "dev@example.invalid", cwd=machine.home)
        machine.git(
            "config", "--global", f"url.{self.remotes['personal']}.insteadOf", PERSONAL_URL, cwd=machine.home
        )
        self.shop = machine.project()
        self.lib = machine.project("lib", "git@example.invalid:other/lib.git")
        self.blog = machine.project("blog", "git@example.invalid:me/blog.git")
        self.work = machine.home / ".local/share/acc-hooks/stores/work"
        self.installed = machine.acc(
            "install", "--store", machine.store, *["--remote", PERSONAL_URL] * remote
        ).stdout
        if claim:
            self.claim()

    def claim(self, *options):
        return self.machine.acc(
            "store", "add", "work", "--remote", self.remotes["work"], "--repos", "acme/*", *options
        )

    def at_work(self, session="w1", **options):
        return Agent(self.machine, self.shop, session, **options).begin()

    def at_home(self, session="p1", **options):
        return Agent(self.machine, self.blog, session, **options).begin()

    def in_lib(self, session="u1", **options):
        return Agent(self.machine, self.lib, session, **options).begin()

    def history(self, store):
        """All that a remote has ever been sent: texts, names and messages."""
        return everything_in(self.machine, self.remotes[store])

    def sync(self):
        self.machine.acc("sync")
        self.machine.settle()

    def held(self):
        return sorted(file.rpartition("/")[2] for file in self.machine.json("release")["result"]["held"])

    def assert_apart(self, work=(), personal=()):
        """Every word that starts with `job` is work's, in any letter case, and every one with `mine` personal.

        One that starts with `nobody` may go to neither remote.
        """
        self.sync()
        assert re.findall(r"(?i)(?:job|nobody).{0,20}", self.history("personal")) == []
        assert re.findall(r"(?i)(?:mine|nobody).{0,20}", self.history("work")) == []
        for store, texts in (("work", work), ("personal", personal)):
            pushed = self.machine.git("grep", "-h", "", "main", cwd=self.remotes[store], check=bool(texts))
            assert [text for text in texts if text not in pushed] == []
