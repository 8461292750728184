import sys

import pytest

from server.base import cpp_runtime
from server.cli import app


def test_windows_without_the_cpp_runtime_is_told_where_to_get_it(monkeypatch):
    monkeypatch.setattr(cpp_runtime, "LIBRARIES", ("msvcp140_absent.dll",))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"vc_redist\.x64\.exe"):
        patch.setattr(sys, "platform", "win32")
        app.main()
