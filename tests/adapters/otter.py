"""An invented host, with its own event names and its own way to take context."""

from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, EventNames, Host, Tools


class Otter(Host):
    name = "otter"
    title = "Otter"
    file_name = "otter.json"
    events = {"Hello": START, "Asked": PROMPT, "ToolDone": TOOLS, "Goodbye": STOP}
    event_names = EventNames(session_end="Goodbye")
    tools = Tools(reading=("peek",))

    def render(self, event, reply):
        return {"tell": reply.context} if reply.context else {}
