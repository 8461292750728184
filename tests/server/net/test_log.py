import logging
import re
import sys
import threading
import time
from types import SimpleNamespace

from server.net.log import BURST_LINES, BURST_S, MAX_WAITING_LINES, keeping_log, sparing_logger
from tests.server.net.serving import eventually


def test_a_flood_of_warnings_is_cut_short_and_counted(monkeypatch, caplog):
    log = sparing_logger("flood")
    for now_s, count in ((1.0, 100), (1.0 + BURST_S, 1)):
        monkeypatch.setattr(time, "monotonic", lambda now_s=now_s: now_s)
        for _ in range(count):
            log.warning("Bad.")
    left_out = f"Bad. ({100 - BURST_LINES} earlier lines like this were left out.)"
    assert caplog.messages == ["Bad."] * BURST_LINES + [left_out]


def test_a_flood_from_one_place_silences_no_other(caplog):
    log = sparing_logger("two places")
    for _ in range(100):
        log.warning("Bad.")
    log.warning("Worse.")
    assert caplog.messages[-1] == "Worse."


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
    with keeping_log("info", None, None):
        for _ in range(MAX_WAITING_LINES + 100):
            logging.getLogger("server.test").info("News.")
        unblocked.set()
        eventually(lambda: len(lines) >= MAX_WAITING_LINES)
    assert len(lines) <= MAX_WAITING_LINES + 1
