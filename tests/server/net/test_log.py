import time

from server.net.log import BURST_LINES, BURST_S, sparing_logger


def test_a_flood_of_warnings_is_cut_short_and_counted(monkeypatch, caplog):
    log = sparing_logger("flood")
    for now_s, count in ((1.0, 100), (1.0 + BURST_S, 1)):
        monkeypatch.setattr(time, "monotonic", lambda now_s=now_s: now_s)
        for _ in range(count):
            log.warning("Bad.")
    left_out = f"Bad. ({100 - BURST_LINES} earlier warnings were left out.)"
    assert caplog.messages == ["Bad."] * BURST_LINES + [left_out]
