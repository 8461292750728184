import pytest

from server.shows.perform import perform
from tests.acting import stage_with
from tests.server.exports.outsiders import node_readers, python_readers
from tests.server.exports.scene import SCENE, SECONDS, silent


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    path = tmp_path_factory.mktemp("takes") / "scene.take"
    perform(stage_with(*SCENE), SECONDS, path, silent)
    return path


@pytest.fixture(scope="session")
def node():
    with node_readers() as ask:
        yield ask


@pytest.fixture(scope="session")
def python():
    with python_readers() as ask:
        yield ask
