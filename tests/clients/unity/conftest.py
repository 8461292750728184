import pytest

from tests.clients.unity.playing import build, playing
from tests.server.live.serving import serving


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    build(folder := tmp_path_factory.mktemp("unity"))
    return folder


@pytest.fixture(scope="session")
def stage(built):
    with serving() as server:
        yield server


@pytest.fixture
def server(stage):
    stage.reset()
    return stage


@pytest.fixture
def player(built):
    with playing(built) as player:
        yield player
