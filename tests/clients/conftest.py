import pytest

from server.pictures.browser import launch_browser
from tests.programs import browser_or_skip


@pytest.fixture(scope="module")
def browser():
    browser_or_skip()
    with launch_browser() as browser:
        yield browser
