import pytest

from server.cli.console import compile_with_progress


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Fill the kernel cache first, so that the workers and their servers do not each compile it."""
    if not hasattr(session.config, "workerinput") and not session.config.option.collectonly:
        with session.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
            compile_with_progress()


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """The cast speaks with eSpeak in tests, whatever the user has installed. Data goes aside too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFBOOK_VOICES", str(tmp_path_factory.mktemp("voices")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield
