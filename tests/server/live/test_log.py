import logging
import re
import sys
import threading
import time
from types import SimpleNamespace

from server.live.log import BURST_LINES, BURST_S, keeping_log
from tests.server.live.serving import eventually


def test_a_flood_is_cut_short_and_counted_and_silences_nothing_else(monkeypatch, capsys):
    log = logging.getLogger("a library")
    with keeping_log("info", None, None):
        for now_s, count in ((1.0, 100), (1.0 + BURST_S, 1)):
            monkeypatch.setattr(time, "monotonic", lambda now_s=now_s: now_s)
            for _ in range(count):
                log.warning("Bad.")
            log.warning("Worse.")
            log.info("A library's news.")
    left_out = f"Bad. ({100 - BURST_LINES} earlier lines like this were left out.)"
    messages = [line.partition(" WARNING ")[2] for line in capsys.readouterr().err.splitlines()]
    assert messages == ["Bad."] * BURST_LINES + ["Worse.", left_out, "Worse."]


def test_the_file_has_times_and_levels_and_no_token_or_forged_line(tmp_path):
    log, path = logging.getLogger("server.test"), tmp_path / "new" / "show.log"
    with keeping_log("warning", path, "sesame"):
        log.info("Not wanted.")
        log.warning("%s", "Zoë said sesame\x1b[2J\n2026 ERROR b'GET /ws?a=1&token=ses' 'Bearer sesa'")
    first, second = path.read_text(encoding="utf-8").splitlines()
    assert re.fullmatch(r"[\d-]{10} [\d:]{8}\.\d{3} WARNING Zoë said \[hidden]\?\[2J", first)
    assert second == "  2026 ERROR b'GET /ws?a=1&token=[hidden]' 'Bearer [hidden]'"


def test_a_blocked_console_holds_up_nobody_and_keeps_few_lines(monkeypatch):
    unblocked, lines = threading.Event(), []
    console = SimpleNamespace(write=lambda line: unblocked.wait() and lines.append(line))
    monkeypatch.setattr(sys, "stderr", console)
    monkeypatch.setattr("server.live.log.MAX_WAITING_LINES", 10)
    with keeping_log("info", None, None):
        for _ in range(30):
            logging.getLogger("server.test").info("News.")
        unblocked.set()
        eventually(lambda: len(lines) >= 10)
    assert len(lines) <= 11
