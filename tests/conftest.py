import pytest

from server.stage.compiler import compiled_tick


@pytest.fixture(scope="session", autouse=True)
def _compiled_once():
    """Fill the kernel cache first, so that the servers which tests start do not each compile it."""
    compiled_tick()


@pytest.fixture(scope="session", autouse=True)
def _no_voices_installed(tmp_path_factory):
    """The cast speaks with eSpeak in tests, whatever the user has installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFBOOK_VOICES", str(tmp_path_factory.mktemp("voices")))
        yield
