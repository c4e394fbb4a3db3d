"""Run a real client against a scripted model on loopback, and print what the model was sent.

Reads {"command", "env", "cwd", "script"} as JSON. @URL@ in the job becomes the model's address.
A step of the script is {"text": ...} or {"calls": [[tool, input], ...]}. With "lane", it answers only a
conversation whose first message has that text, which is how subagents are scripted. "delay" holds the answer back.
"""

import fcntl
import json
import re
import shlex
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def anthropic_events(step):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for tool, arguments in step.get("calls", [])
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]})]
    for number, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": number, "content_block": block}
        yield {"type": "content_block_delta", "index": number, "delta": delta}
        yield {"type": "content_block_stop", "index": number}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if "calls" in step else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def openai_events(step):
    response = {"id": uuid.uuid4().hex}
    items = [
        {
            "type": "function_call",
            "name": tool.rpartition(".")[2],
            **({"namespace": tool.partition(".")[0]} if "." in tool else {}),
            "call_id": uuid.uuid4().hex,
            "arguments": json.dumps(arguments),
        }
        for tool, arguments in step.get("calls", [])
    ] or [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["text"]}]}
    ]
    yield {"type": "response.created", "response": response}
    yield from ({"type": "response.output_item.done", "item": item} for item in items)
    yield {"type": "response.completed", "response": response}


def gemini_events(step):
    parts = [{"functionCall": {"name": tool, "args": arguments}} for tool, arguments in step.get("calls", [])]
    yield {
        "candidates": [
            {"content": {"role": "model", "parts": parts or [{"text": step["text"]}]}, "finishReason": "STOP"}
        ]
    }


DIALECTS = {
    "/v1/messages": anthropic_events,
    "/v1/responses": openai_events,
    ":streamGenerateContent": gemini_events,
}


class Model(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((events for ending, events in DIALECTS.items() if path.endswith(ending)), None)
        if path.endswith(":generateContent"):  # which Gemini asks for a summary of the conversation
            self.send_response(200)
            self.end_headers()
            summary = next(gemini_events({"text": "<state_snapshot>SUMMARY</state_snapshot>"}))
            self.wfile.write(json.dumps(summary).encode())
            return
        if dialect is None:
            self.send_error(404)
            return
        said = [item for item in body.get("input", []) if item.get("role") == "user"]
        server, opening = (
            self.server,
            json.dumps(body.get("messages", [])[:1] + body.get("contents", [])[:2] + said),
        )
        lane = next((name for name in server.lanes if name in opening), None)
        with server.lock:
            server.requests.append({"lane": lane, "body": body})
            is_side_request = (
                not body.get("tools") and server.is_interactive and not lane
            )  # such as for the session's title
            steps = [] if is_side_request else server.script
            step = next((step for step in steps if step.get("lane") == lane), None)
            server.script = [other for other in server.script if other is not step]
        for pattern in re.findall("@FOUND:(.*?)@", json.dumps(step)):  # text that the client has sent
            step = json.loads(
                json.dumps(step).replace(f"@FOUND:{pattern}@", re.search(pattern, str(body))[0])
            )
        time.sleep((step or {}).get("delay", 0))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(step or {"text": "done"}):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def raise_loopback():
    """A new network namespace starts with its only interface down."""
    set_flags, up_and_running = 0x8914, 0x41
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH14x", b"lo", up_and_running))


def at_terminal(job):
    """Each of the job's "keys" is text to wait for on tmux's screen, and what to type then.

    The output has the screens as they were at those moments, and the last one, parted by form feeds.
    """

    def tmux(*words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", socket_file, *words]
        return subprocess.run(command, env=job["env"], capture_output=True, text=True, check=True).stdout

    def wait_for(wanted):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            screen = tmux("capture-pane", "-p", "-J")
            if wanted in screen:
                return screen
            time.sleep(0.1)
        raise TimeoutError(f"Still waiting for {wanted!r} on\n{screen}")

    screens = []
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        socket_file = f"{folder}/tmux"
        line = f"{shlex.join(job['command'])}; echo ENDED-WITH-$?; sleep 100"
        tmux("new-session", "-d", "-x", "200", "-y", "100", "-c", job["cwd"], line)
        try:
            for wanted, *keys in job["keys"]:
                wait_for(wanted)
                time.sleep(0.5)
                screens.append(wait_for(""))
                for typed in keys:
                    tmux("send-keys", "-l", "--", typed)
                    time.sleep(0.8)
            screens.append(wait_for("ENDED-WITH-0"))
        except TimeoutError as error:
            return subprocess.CompletedProcess(job["command"], 1, "", str(error))
        finally:
            tmux("kill-server")
    return subprocess.CompletedProcess(job["command"], 0, "\f".join(screens), "")


def headless(job):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 200}
    return subprocess.run(job["command"], env=job["env"], cwd=job["cwd"], **options)


def main():
    job = json.load(sys.stdin)
    if "--sealed" in sys.argv:
        raise_loopback()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.script, server.requests, server.lock = job["script"], [], threading.Lock()
    server.is_interactive = bool(job.get("keys"))
    server.lanes = {step["lane"] for step in server.script if "lane" in step}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    job = json.loads(json.dumps(job).replace("@URL@", f"http://127.0.0.1:{server.server_port}"))
    for file, content in job["files"].items():
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(content)
    done = at_terminal(job) if job.get("keys") else headless(job)
    json.dump(
        {"status": done.returncode, "output": done.stdout + done.stderr, "requests": server.requests},
        sys.stdout,
    )


if __name__ == "__main__":
    main()
