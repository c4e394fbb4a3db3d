"""A machine with a personal store and a `work` store that claims acme/*, and agents that write as Claude Code does."""

from tests.support.machine import bare_remote, everything_in, line, note


class Agent:
    """A session in one project."""

    def __init__(self, machine, project, session):
        self.machine = machine
        self.fields = {"session": session, "cwd": str(project)}

    def hook(self, event, **fields):
        return self.machine.hook(event, **self.fields, **fields)

    def begin(self):
        self.hook("UserPromptSubmit", prompt="go on")
        return self

    def report(self, tool, **tool_input):
        return self.machine.tool(tool, tool_input, **self.fields)

    def put_note(self, name, body, **keys):
        """Only the file, as it is between the host's write and our hook."""
        self.machine.write(f"{name}.md", note(name, body, originSessionId=self.fields["session"], **keys))
        return {"file_path": str(self.machine.store / f"{name}.md"), "content": note(name, body, **keys)}

    def put_line(self, entry):
        self.machine.append("MEMORY.md", entry)
        return {"file_path": str(self.machine.store / "MEMORY.md"), "content": self.machine.read()}

    def save(self, name, body, **keys):
        said = self.report("Write", **self.put_note(name, body, **keys))
        return said + self.report("Write", **self.put_line(line(name, f"{body} hook")))

    def edit(self, path, old, new):
        self.machine.edit(path, old, new)
        return self.report("Edit", file_path=str(self.machine.store / path), old_string=old, new_string=new)

    def stop(self):
        reply = self.hook("Stop")
        self.machine.settle()
        return reply


class Workplace:
    def __init__(self, machine, folder, claim=True):
        self.machine = machine
        self.remotes = {name: folder / f"{name}.git" for name in ("personal", "work")}
        for remote in self.remotes.values():
            if not remote.exists():
                bare_remote(machine, remote)
        machine.git("config", "--global", "user.email", "dev@example.invalid", cwd=machine.home)
        machine.install("--remote", self.remotes["personal"])
        self.shop = machine.project()
        self.blog = machine.project("blog", "git@example.invalid:me/blog.git")
        self.work = machine.home / ".local/share/acc-hooks/stores/work"
        if claim:
            self.claim()

    def claim(self, *options):
        return self.machine.acc(
            "store", "add", "work", "--remote", self.remotes["work"], "--repos", "acme/*", *options
        )

    def at_work(self, session="w1"):
        return Agent(self.machine, self.shop, session).begin()

    def at_home(self, session="p1"):
        return Agent(self.machine, self.blog, session).begin()

    def history(self, store):
        """All that a remote has ever been sent: texts, names and messages."""
        return everything_in(self.machine, self.remotes[store])

    def sync(self):
        self.machine.acc("sync")
        self.machine.settle()
