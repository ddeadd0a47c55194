import json
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from gpulab.exercises.catalogue import find_exercise
from gpulab.exercises.spec import Case, Output


@pytest.fixture
def small_add():
    """vector-add, with one small case."""

    def cases(rng, target):
        a, b = np.float32(rng.integers(1, 1000, (2, 1000)))
        yield Case("n = 1000", {"a": a, "b": b, "out": Output(a + b), "n": 1000})

    return replace(find_exercise("vector-add"), cases=cases)


@pytest.fixture
def server():
    """A chat server on loopback. Each of its `replies` is a text, seconds of silence, or (status, body, headers)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.requests.append({**body, "path": self.path, "key": self.headers["Authorization"]})
            reply = httpd.replies.pop(0)
            if isinstance(reply, float):
                return time.sleep(reply)
            if isinstance(reply, str):
                reply = 200, json.dumps({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}), {}
            self.send_response(reply[0])
            for header in reply[2].items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply[1].encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.replies, httpd.requests, httpd.url = [], [], f"http://127.0.0.1:{httpd.server_port}/v1"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()
