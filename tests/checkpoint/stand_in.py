"""The parts of the Hub's HTTP interface that pushing and loading use, on loopback."""

import base64
import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.private, self.files = {}, {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hub, parts = self.server, urlsplit(self.path).path.strip("/").split("/")
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if parts[1] == "repos":
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            if request["organization"] == "forbidden":
                return self.reply({"error": "You cannot write here"}, 403)
            hub.private[name] = request.get("private") or request.get("visibility") == "private"
            return self.reply({"url": f"{hub.url}/{name}"})
        if parts[-2] == "preupload":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self.reply({"files": [file | mode for file in json.loads(body)["files"]]})
        if parts[-2] == "commit":
            name = "/".join(parts[2:4])
            files = [line["value"] for line in map(json.loads, body.splitlines()[1:])]
            hub.files[name] = {file["path"]: base64.b64decode(file["content"]) for file in files}
            return self.reply(
                {"commitUrl": f"{hub.url}/{name}/commit/{COMMIT}", "commitOid": COMMIT}
            )
        return self.reply({})

    def do_GET(self):
        parts = urlsplit(self.path).path.strip("/").split("/")
        name = "/".join(parts[2:4] if parts[0] == "api" else parts[:2])
        files = self.server.files.get(name, {})
        if parts[0] != "api" and "/".join(parts[4:]) in files:
            return self.reply(files["/".join(parts[4:])])
        if parts[0] != "api" or len(parts) > 6 or name not in self.server.private:
            return self.reply({}, 404)
        if "tree" in parts:
            return self.reply(
                [
                    {"type": "file", "path": p, "size": len(b), "oid": COMMIT}
                    for p, b in files.items()
                ]
            )
        return self.reply(
            {"id": name, "sha": COMMIT, "siblings": [{"rfilename": p} for p in files]}
        )

    do_HEAD = do_GET

    def reply(self, content, status=200):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
