import aiohttp
import pytest

from tests.server.live.serving import serving


@pytest.fixture(scope="session")
def shared_server():
    with serving("--oscquery-port", 0) as server:
        yield server


@pytest.fixture
def server(shared_server):
    shared_server.reset()
    yield shared_server
    assert "Traceback" not in shared_server.output


@pytest.fixture
async def session():
    async with aiohttp.ClientSession() as session:
        yield session
