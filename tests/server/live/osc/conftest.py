import json
from contextlib import contextmanager

import pytest


@pytest.fixture
def echoing(server):
    @contextmanager
    def to(port, actors=""):
        output = {"kind": "echo", "target": f"{actors}127.0.0.1:{port}"}
        added = server.request("POST", "/api/outputs", json.dumps(output)).json
        try:
            yield
        finally:
            server.request("DELETE", f"/api/outputs/{added['id']}")

    return to
