"""`git http-backend` on loopback, which can be made to hang or to refuse credentials."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Backend(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        if server.mood == "hang":
            server.closing.wait()
            return
        if server.mood == "401":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="notes"')
            self.end_headers()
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
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        status = b"404 Not Found" if reply.startswith(b"Status: 404") else b"200 OK"
        self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + reply)

    do_POST = do_GET


class GitServer(ThreadingHTTPServer):
    def __init__(self, repo, env):
        super().__init__(("127.0.0.1", 0), _Backend)
        self.root, self.env, self.mood = repo.parent, env, "ok"
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/{repo.name}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()
