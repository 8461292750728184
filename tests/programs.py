"""The one rule for outside programs: a test skips without one, except in CI, which must run everything."""

import os
import shutil

import pytest

from server.pictures.browser import BrowserMissing, find_browser, require_pictures_extra


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require_program(name, package):
    """The program's path. `package` says where to get it."""
    return shutil.which(name) or missing(f"{name} is not installed. It comes with {package}.")


def browser_or_skip():
    try:
        require_pictures_extra()
        return find_browser()
    except BrowserMissing as error:
        missing(str(error))
