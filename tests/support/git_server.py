"""Git servers on loopback: `git http-backend`, which can be made to misbehave, and a real sshd."""

import contextlib
import os
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.machine import script, write

SSHD = "/usr/sbin/sshd"


class _Backend(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _paced(self, size):
        """The sizes of the pieces of a transfer, each at its time."""
        rate = self.server.bytes_a_second
        piece = 8192 if rate else max(size, 1)
        for start in range(0, size, piece):
            yield start, min(start + piece, size)
            if rate:
                time.sleep(piece / rate)

    def _read(self, size):
        return b"".join(self.rfile.read(end - start) for start, end in self._paced(size))

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().strip() or b"0", 16):
            body += self._read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def do_GET(self):
        server = self.server
        if self.command == "GET":
            time.sleep(server.delay)
        if server.mood == "hang":
            server.closing.wait()
            return
        if server.mood == "401" or (server.needs_login and "Authorization" not in self.headers):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="notes"')
            self.end_headers()
            return
        body = self._body()
        if server.mood == "page" or len(body) > server.most_bytes:
            self.send_response(200 if server.mood == "page" else 413)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<html><body>Please sign in to the network.</body></html>")
            return
        path, _, query = self.path.partition("?")
        env = {
            **server.env,
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "test",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        status = b"404 Not Found" if reply.startswith(b"Status: 404") else b"200 OK"
        reply = b"HTTP/1.0 " + status + b"\r\n" + reply
        with contextlib.suppress(ConnectionError):  # the client has given up
            for start, end in self._paced(len(reply)):
                self.wfile.write(reply[start:end])

    do_POST = do_GET


class GitServer(ThreadingHTTPServer):
    def __init__(self, repo, env):
        super().__init__(("127.0.0.1", 0), _Backend)
        self.root, self.env, self.mood = repo.parent, env, "ok"
        self.delay = 0
        self.most_bytes = float("inf")
        self.needs_login = True
        self.bytes_a_second = None
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/{repo.name}"
        self.give_login(Path(env["HOME"]))
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @staticmethod
    def give_login(home):
        (home / ".netrc").write_text("machine 127.0.0.1 login me " + "password " + "open\n")

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class SshServer:
    """For one machine, which gets a key and an ssh config. Each connection first runs the script `before`."""

    def __init__(self, repo, machine):
        folder = machine.home / "sshd"
        self.before = script(folder / "before", "true")
        self.keys = folder / "authorized_keys"
        for name in ("host", "user"):
            machine.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
        run = f'{self.before} && PATH={machine.env["PATH"]} exec git-shell -c "$SSH_ORIGINAL_COMMAND"'
        self.keys.write_text(f'command="{script(folder / "run", run)}" {(folder / "user.pub").read_text()}')
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.known_hosts = write(folder / "known", f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        server = [
            f"ListenAddress 127.0.0.1:{port}",
            f"HostKey {folder}/host",
            f"AuthorizedKeysFile {self.keys}",
        ]
        server += ["StrictModes no", "UsePAM no", "PidFile none", "PermitUserRC no", f"SetEnv HOME={folder}"]
        client = [
            f"IdentityFile {folder}/user",
            "IdentitiesOnly yes",
            f"UserKnownHostsFile {self.known_hosts}",
        ]
        machine.git("config", "core.sshCommand", f"ssh -F {write(folder / 'client', chr(10).join(client))}")
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        command = [SSHD, "-D", "-e", "-f", write(folder / "config", "\n".join(server))]
        self._process = subprocess.Popen(command, env=machine.env, stderr=subprocess.PIPE)
        assert b"listening" in self._process.stderr.readline()
        self.url = f"ssh://127.0.0.1:{port}{repo}"

    def stop(self):
        self._process.terminate()
        self._process.wait()
        self._process.stderr.close()
