import pytest

from server.stage.compiler import compiled_tick


@pytest.fixture(scope="session", autouse=True)
def _compiled_once():
    """Fill the kernel cache first, so that the servers which tests start do not each compile it."""
    compiled_tick()
