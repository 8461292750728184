"""Finds a Chromium-family browser on this machine and drives it with Playwright."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from server.base.extras import how_to_install

if TYPE_CHECKING:
    from playwright.sync_api import Browser

BROWSER_SETTING = "OFFBOOK_BROWSER"

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
_WINDOWS_ROOT_SETTINGS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_MACOS_ROOTS = ("/Applications", "~/Applications")
_MACOS_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")

# Asks for the GPU, which a headless browser leaves idle, and allows software WebGL where there is none.
# The pages drawn are our own.
_FLAGS = ("--enable-gpu", "--enable-unsafe-swiftshader", "--disable-quic")


class BrowserMissing(RuntimeError):
    """A browser, or a package that pictures need, is not installed. The message says how to mend it."""


def require_pictures_extra() -> None:
    if not all(find_spec(module) for module in ("playwright", "PIL")):
        raise BrowserMissing(f"Pictures need Playwright and Pillow. {how_to_install('pictures')}")


def find_browser() -> Path:
    """The program that `OFFBOOK_BROWSER` names, or else an installed Chromium, Chrome or Edge."""
    if chosen := os.environ.get(BROWSER_SETTING):
        if found := shutil.which(chosen):
            return Path(found)
        raise BrowserMissing(
            f"{BROWSER_SETTING} is {chosen!r}, which is not a program. "
            "Set it to the path of Chromium, Chrome or Edge, or unset it."
        )
    for candidate in _usual_places():
        if found := shutil.which(candidate):
            return Path(found)
    raise BrowserMissing(
        f"No browser was found. Install Chromium, Chrome or Edge, or set {BROWSER_SETTING} to its path."
    )


@contextmanager
def launch_browser() -> Iterator["Browser"]:
    """A headless browser. Playwright's blocking API cannot share a thread with a running asyncio loop."""
    require_pictures_extra()
    from playwright.sync_api import sync_playwright

    program = find_browser()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser,
    ):
        yield browser


def _usual_places() -> Iterator[str]:
    yield from _COMMANDS
    for setting in _WINDOWS_ROOT_SETTINGS:
        if root := os.environ.get(setting):
            yield from (str(Path(root, program)) for program in _WINDOWS_PROGRAMS)
    for root in _MACOS_ROOTS:
        yield from (str(Path(root, f"{app}.app/Contents/MacOS/{app}").expanduser()) for app in _MACOS_APPS)
