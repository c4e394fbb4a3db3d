"""An invented host, with its own event names and its own way to take context."""

from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, Host


class Otter(Host):
    name = "otter"
    title = "Otter"
    file_name = "otter.json"
    events = {"Hello": START, "Asked": PROMPT, "ToolDone": TOOLS, "Goodbye": STOP}
    session_end_event = "Goodbye"
    reading_tools = ("peek",)

    def render(self, event, reply):
        return {"tell": reply.context} if reply.context else {}
