import json
from concurrent.futures import Future
from itertools import pairwise

import numpy as np
import pytest

from common.errors import UserError
from server.cues.parsing import parse_cue, parse_cues
from server.saves.snapshot import restore, save
from server.shows.show import read_cue_sheet
from tests.acting import RATE, Performance, act, cue, held, run, stage_with
from tests.speaking import PAIR, clips, end_s, events, sound_file, spoken

LONG = "My mother made bread on Monday. By Tuesday it was gone."


def test_a_line_is_announced_once_in_plain_words_and_each_word_at_its_time():
    text = "[happy] You *knew*. [mystery] And you said nothing!"
    frames = run(stage_with(*PAIR, cue("say", text=text, to="Theo", id="a", at=2)), 6)
    (started,), (finished,) = events(frames, "speech.started"), events(frames, "speech.finished")
    assert (started["time"], started["id"], started["to"], started["ignored"]) == (
        2.0,
        "a",
        "theo",
        ["mystery"],
    )
    assert started["text"] == finished["spoken"] == "You knew. And you said nothing!"

    words = [(clip.start_s + word.start_s, word.text) for clip in clips(frames) for word in clip.speech.words]
    told = events(frames, "speech.word")
    assert [event["word"] for event in told] == [text for _, text in words] == started["text"].split()
    assert [event["time"] for event in told] == pytest.approx([at_s for at_s, _ in words], abs=1 / RATE)
    order = [e["event"] for frame in frames for e in frame.events if e["cue"] == "say"]
    assert order == ["cue.started", "speech.started", *["speech.word"] * 6, "speech.finished", "cue.done"]


def test_a_scheduled_line_starts_on_time_with_a_full_lead_and_one_wanted_now_with_a_short_one():
    scheduled = run(stage_with(cue("enter"), cue("say", text=LONG, at=3)), 8)
    assert clips(scheduled)[0].start_s == 3.0
    assert all(clip.start_s - frame.time > 1 for frame in scheduled for clip in frame.clips)
    assert 0.1 < clips(run(stage_with(cue("enter"), cue("say", text=LONG)), 1))[0].start_s < 0.2


@pytest.mark.parametrize("at", [None, 2])
def test_a_feeling_cued_with_the_line_colours_it(at):
    def seconds(emotion):
        frames = run(
            stage_with(cue("enter"), cue("say", text="I saw it all", at=at), held(emotion, at=at)), 2.1
        )
        return clips(frames)[0].speech.seconds

    assert seconds("distress") > 1.15 * seconds("joy")


def test_directions_act_at_their_word():
    stage = stage_with(
        cue("enter"), cue("say", text="I won the race [pause 1] [sadly] but nobody came.", at=1.5)
    )
    frames, felt = [], []
    for _ in range(6 * RATE):
        frames.append(stage.step())
        felt.append(stage.describe("ada")["emotions"].get("distress", 0) if stage.tick % 6 == 0 else None)
    at = {event["word"]: event["time"] for event in events(frames, "speech.word")}
    assert at["but"] - at["race"] > 1.1
    began_s = next(tick for tick, value in enumerate(felt) if value) / RATE
    assert at["race"] < began_s < at["but"]
    assert 0.5 < felt[-1] < 0.8  # it fades once the line is over


def test_lines_replace_queue_or_wait_for_the_voice():
    def outcome(**how):
        cues = cue("walk", to=[0, 9]), cue("say", text=LONG), cue("say", text="Oh.", at=1, **how)
        performance = act(*cues, seconds=10)
        return (
            performance.outcomes("say"),
            events(performance.frames, "speech.started")[1]["time"],
            performance,
        )

    assert outcome()[:2] == (["interrupted", "done"], 1.0)
    ends, started_s, performance = outcome(interrupt=False)
    assert ends == ["done", "done"] and 3 < started_s < performance.done_at("walk") / RATE
    ends, started_s, performance = outcome(queue=True)
    assert ends == ["done", "done"] and started_s > performance.done_at("walk") / RATE


def test_a_cancel_reports_the_words_spoken_and_eases_everything_to_rest():
    cues = cue("enter"), held("anger", intensity=0.3), cue("say", text=LONG, at=1.5)
    whole = run(stage_with(*cues), 3)
    at_s = events(whole, "speech.word")[3]["time"]  # as "bread" begins
    stage = stage_with(*cues, cue("hush", at=at_s))
    frames = run(stage, at_s + 0.1)
    assert not [action for action in stage.world.actors["ada"].actions if action.timed]
    frames += run(stage, 3)
    (cancelled,) = events(frames, "speech.cancelled")
    assert cancelled["spoken"] == "My mother made"
    assert [(f.time, list(f.silenced)) for f in frames if f.silenced] == [(at_s, [cancelled["utterance"]])]
    assert len(events(frames, "speech.word")) == 3 and not events(frames, "speech.finished")
    assert all(frame.time < at_s for frame in frames if frame.clips)


def test_cancel_then_speak_works_at_every_frame_offset():
    stage, seen = stage_with(cue("enter")), set()
    stage.take(parse_cues([cue("say", text="Ah. Ah.", id="first")]))
    second = parse_cues([cue("hush"), cue("say", text="Bah.", id="second")])
    reference = Performance(run(restore(save(stage)), 2), "ada").face("jawOpen")
    for _ in range(round(1.7 * RATE)):
        branch = restore(save(stage))
        branch.take(second)
        last, frames = stage.step(), run(branch, 1.2)
        seen.add(tuple(event["id"] for event in events(frames, "speech.cancelled")))
        assert [(e["id"], e["spoken"]) for e in events(frames, "speech.finished")] == [("second", "Bah.")]
        jaw = Performance([last, *frames], "ada").face("jawOpen")
        assert abs(np.diff(jaw)).max() <= 1.5 * abs(np.diff(reference)).max()
        assert jaw[9:].max() > 0.1 and jaw[-1] < 0.01
    assert seen == {("first",), ()}


def test_a_line_that_began_early_survives_a_stop_and_is_taken_back_if_its_cue_fails():
    assert act(cue("say", text="Oh.", at=2), cue("stop", at=1.8), seconds=3).outcomes("say") == ["done"]
    for leaver in ("ada", "theo"):
        frames = run(
            stage_with(*PAIR, cue("say", text="Oh.", to="theo", at=2), cue("exit", leaver, at=1.5)), 3
        )
        assert [name for frame in frames for name in frame.silenced] == [clips(frames)[0].utterance]
        assert not events(frames, "speech.started")
        assert events(frames, "cue.failed")[0]["reason"] == "refused"


def test_a_scheduled_line_waits_for_one_of_higher_priority():
    frames = act(cue("say", text=LONG), cue("say", text="Oh.", priority="script", at=1.5), seconds=6).frames
    first, second = events(frames, "speech.finished")
    assert second["spoken"] == "Oh." and events(frames, "speech.started")[1]["time"] > first["time"]
    silenced = {name for frame in frames for name in frame.silenced}
    sounding = [clip for clip in clips(frames) if clip.utterance not in silenced]
    assert all(end_s(a) <= b.start_s for a, b in pairwise(sounding))


def test_text_in_chunks_is_spoken_from_its_first_sentence_as_one_line():
    chunks = [cue("append", text=LONG[i : i + 5], at=0.2 + i / 25) for i in range(0, len(LONG), 5)]
    frames = act(cue("say", open=True), *chunks, cue("append", end=True, at=4), seconds=6).frames
    assert [event["spoken"] for event in events(frames, "speech.finished")] == [LONG]
    (started,) = events(frames, "speech.started")
    assert started["time"] < chunks[-1]["at"]
    assert clips(frames)[1].start_s < 4  # its full stop was enough


def test_chunks_for_a_cancelled_line_fail_and_do_not_join_the_next():
    performance = act(
        cue("say", text="One. ", open=True, id=1),
        cue("say", text="Two. ", open=True, id=2, at=0.3),
        cue("append", text="Stale. ", line=1, at=0.4),
        cue("append", text="Three.", line=2, end=True, at=0.5),
        seconds=3,
    )
    assert performance.outcomes("append") == ["no_open_line", "done"]
    assert [event["spoken"] for event in events(performance.frames, "speech.finished")] == ["Two. Three."]


def test_an_abandoned_line_closes_itself():
    assert act(cue("say", text="And then", open=True), seconds=32).outcomes("say") == ["done"]
    assert act(cue("say", open=True), cue("append", end=True, at=0.1), seconds=1).outcomes("say") == [
        "no_words"
    ]


def test_a_microphone_stream_plays_without_a_gap_or_a_lost_sample():
    speech = spoken(LONG)
    size = 2 * speech.sample_rate // 50 + 1  # about 20 ms, cut in the middle of a sample
    chunks = [
        cue("append", audio=speech.pcm[i : i + size], at=(i + size) / 2 / speech.sample_rate)
        for i in range(0, len(speech.pcm), size)
    ]
    last = cue("append", end=True, at=chunks[-1]["at"])
    performance = act(
        cue("say", open=True, pcm_rate=speech.sample_rate), *chunks, last, seconds=speech.seconds + 1
    )
    played = clips(performance.frames)
    assert performance.outcomes("say") == ["done"] and played[0].start_s < 0.55
    assert b"".join(clip.speech.pcm for clip in played) == speech.pcm
    assert [clip.start_s for clip in played[1:]] == pytest.approx([end_s(clip) for clip in played[:-1]])
    assert np.ptp(performance.face("jawOpen")) > 0.15


def test_a_cue_sheet_names_its_sound_and_the_network_cannot(tmp_path):
    (tmp_path / "lines").mkdir()
    (tmp_path / "lines" / "é.flac").write_bytes(sound_file(spoken("Bring me the map."), "FLAC"))
    say = cue("say", audio="lines\\é.flac", text="Bring me [angry] the map.")
    (sheet := tmp_path / "scene.jsonl").write_text(json.dumps(say), encoding="utf-8")
    stage = stage_with(cue("enter"))
    stage.take([cue for _, cue in read_cue_sheet(sheet)])
    assert [event["word"] for event in events(run(stage, 2), "speech.word")] == ["Bring", "me", "the", "map."]
    assert stage.describe("ada")["emotions"]["anger"] > 0.5
    with pytest.raises(UserError, match="only a cue sheet or a show can name a file"):
        parse_cue({**say, "audio": str(tmp_path / "lines" / "é.flac")})
    sheet.write_text(json.dumps({**say, "audio": "gone.wav"}), encoding="utf-8")
    with pytest.raises(UserError, match=r"line 1: Cannot read .*gone\.wav"):
        read_cue_sheet(sheet)


@pytest.mark.parametrize("text", ["", "  \n", "[shrug]", "[pause] [sad]"])
def test_a_line_with_no_words_is_refused(text):
    with pytest.raises(UserError, match="word to speak"):
        parse_cue(cue("say", text=text))


@pytest.mark.parametrize(
    "text",
    ["😀", "Hi 😀. 🎉", "$42.50 in 1999", "<speak>a &amp; b</speak>", "Привет, мир!", "你好，世界。", "?!"],  # noqa: RUF001
)
def test_odd_text_gives_speech_or_a_clear_error(text):
    performance = act(cue("say", text=text), seconds=8)
    if performance.outcomes("say") == ["done"]:
        assert events(performance.frames, "speech.started")[0]["text"] == text
        assert performance.face("jawOpen").max() > 0.1
    else:
        assert not any(character.isalnum() for character in text)
        assert performance.outcomes("say") == ["no_words"]


def test_a_corrupt_sound_fails_only_its_own_cue():
    performance = act(cue("say", audio=b"RIFF" + bytes(400)), cue("say", text="Oh.", queue=True), seconds=2)
    assert performance.outcomes("say") == ["voice", "done"]


def test_a_live_stage_runs_on_while_its_voice_is_at_work(monkeypatch):
    stage, answer = stage_with(cue("enter"), cue("say", text="Oh.")), Future()
    monkeypatch.setattr(stage.voice_queue, "_waits", False)
    speech = spoken("Oh.")
    monkeypatch.setattr(stage.voice_queue.voices, "submit", lambda order: answer)
    assert not clips(run(stage, 1))
    answer.set_result(speech)
    assert clips(run(stage, 1))[0].start_s == pytest.approx(1.16)


@pytest.mark.parametrize(
    "chunks", [["[sigh] ... Fine."], ["Fine. [pause] ..."], ["Hello. ", "... ", "Fine."]]
)
def test_a_lone_ellipsis_is_only_a_hesitation(chunks):
    appended = [cue("append", text=text, end=text is chunks[-1], at=0.1) for text in chunks]
    for cues in ([cue("say", text="".join(chunks))], [cue("say", open=True), *appended]):
        performance = act(*cues, seconds=5)
        assert performance.outcomes("say") == ["done"]
        assert "Fine." in events(performance.frames, "speech.finished")[0]["spoken"]


def test_a_line_whose_voice_fails_ends_though_more_text_was_waiting():
    failing = cue("say", text="One. And the", open=True, voice="espeak:xx")
    assert act(failing, cue("say", text="Next.", queue=True), seconds=2).outcomes("say") == ["voice", "done"]


@pytest.mark.parametrize("at", [0.5, 2.5])
def test_a_scheduled_line_can_be_hushed_by_name(at):
    lines = cue("say", text="Oh.", id="a", at=3), cue("say", text="Ah.", id="b", at=3.5)
    performance = act(*lines, cue("hush", line="a", at=at), seconds=4.5)
    assert performance.outcomes("say") == ["interrupted", "done"]
    silenced = {name for frame in performance.frames for name in frame.silenced}
    assert [clip.start_s for clip in clips(performance.frames) if clip.utterance not in silenced] == [3.5]


def test_a_direction_with_an_impossible_amount_is_reported():
    frames = act(cue("say", text="[angry 7] Oh [pause -1] no."), seconds=1).frames
    assert events(frames, "speech.started")[0]["ignored"] == ["angry 7", "pause -1"]


def test_a_stage_has_a_voice_after_an_earlier_one_closed_the_worker():
    stage_with().voice_queue.voices.close()
    frames = run(stage_with(cue("enter"), cue("say", text="Still here.")), 2)
    assert "speech.finished" in {event["event"] for frame in frames for event in frame.events}
