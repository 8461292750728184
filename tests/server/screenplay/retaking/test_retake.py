import math
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from affect.emotions import EMOTIONS
from server import cues
from server.screenplay.notes.choices import Choices
from server.screenplay.production import open_production
from server.stage.state.voice_queue import shared_worker
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.reader import TakeReader
from tests.server.screenplay.directing.rehearsing import SHOWCASE
from tests.server.screenplay.retaking.rehearsing import RATE, SCRIPT, Rehearsal
from tests.voice.speaking import natural_voices
from voice.casting import CAST

slow = pytest.mark.slow


def least_gap_m(take):
    with TakeReader(take.path) as reader:
        hips = [frame.poses["hips"][:, ::2] for frame in map(TakeFrames(reader).picture, range(reader.ticks))]
    return min(math.dist(*pair) for pair in hips if len(pair) == 2)


@pytest.fixture
def piper(monkeypatch):
    monkeypatch.setenv("OFFBOOK_VOICES", str(natural_voices()))
    shared_worker().close()  # so that the next has these voices
    yield
    shared_worker().close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    rehearsal = Rehearsal(tmp_path_factory.mktemp("rehearsal"))
    return rehearsal, rehearsal.perform()


@pytest.fixture
def rehearsal(shared):
    shared[0].forget_notes()
    shared[0].script.write_text(SCRIPT, encoding="utf-8")
    return shared[0]


@pytest.fixture
def old(shared):
    return shared[1]


def assert_same_until(number, old, new):
    tick = old.prepared(number)
    assert new.prepared(number) == tick
    assert all(new.poses[who][:tick].tobytes() == poses[:tick].tobytes() for who, poses in old.poses.items())
    assert all(new.sound(earlier) == old.sound(earlier) for earlier in range(1, number))


def assert_whole(take):
    """Each line once and in order, and each actor on one track."""
    spoken = [event["id"] for event in take.events if event["event"] == "speech.started"]
    assert spoken[-3:] == ["script.6", "script.7", "script.8"]
    ends = Counter(
        e["utterance"] for e in take.events if e["event"] in ("speech.finished", "speech.cancelled")
    )
    assert set(ends.values()) == {1} and len(ends) == len(spoken)
    assert len(take.tracks) == 2


def felt(take, number, who, emotion):
    return take.during(number, who)["emotions"][:, EMOTIONS.index(emotion)].mean()


def test_a_note_on_line_6_changes_that_line_and_nothing_before_its_preparation(rehearsal, old):
    new = rehearsal.retake(old, 6, "smaller, slower; Ada: you know he is lying")
    assert_same_until(6, old, new)
    assert_whole(new)
    assert not rehearsal.remarks  # so the stage itself arrived at the same frame, and nothing was blended
    assert new.seconds(6) > 1.15 * old.seconds(6) and new.loudness_db(6) < old.loudness_db(6) - 2
    assert felt(new, 6, "ada", "anger") > felt(old, 6, "ada", "anger") + 0.2


@slow
def test_a_note_changes_no_earlier_frame_of_a_whole_performance_either(rehearsal, old):
    rehearsal.notebook().add(6, {"text": "much bigger, wait 2 s, turn away; Ada: afraid, hide it, step back"})
    new, tick = rehearsal.perform(), old.prepared(6)
    assert_same_until(6, old, new)
    assert new.poses["theo"][tick : tick + 5].tobytes() != old.poses["theo"][tick : tick + 5].tobytes()


@slow
def test_with_no_note_a_retake_is_the_old_take_and_asks_the_voice_for_nothing(rehearsal, old, monkeypatch):
    monkeypatch.setattr(shared_worker(), "submit", None)
    once = rehearsal.retake(old, 3)
    for new in (once, rehearsal.retake(once, 2)):
        assert new.clips == old.clips and sorted(map(str, new.events)) == sorted(map(str, old.events))
        assert all(new.poses[who].tobytes() == poses.tobytes() for who, poses in old.poses.items())


def hand_travel_m(take):
    paths = (take.bone(6, "theo", hand)[0] for hand in ("leftHand", "rightHand"))
    return sum(np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths)


def apart_m(take):
    return np.linalg.norm((take.during(6, "ada")["hips"] - take.during(6, "theo")["hips"])[-1, ::2])


def scowl(take):
    return np.median(take.face(6, "theo", "browDownLeft"))


MEASURES = {
    "loudness": lambda take: take.loudness_db(6),
    "hand travel": hand_travel_m,
    "scowl": scowl,
    "seconds": lambda take: take.seconds(6),
    "start": lambda take: take.span(6).start / RATE,
    "gaze off": lambda take: take.gaze_off_deg(6, "theo", "ada"),
    "her gaze off": lambda take: take.gaze_off_deg(6, "ada", "theo"),
    "smile": lambda take: np.median(take.face(6, "theo", "mouthSmileLeft")),
    "apart": apart_m,
    "hips": lambda take: take.during(6, "theo")["hips"][-1, 1],
    "her hand is up": lambda take: (
        np.sum(take.bone(6, "ada", "rightHand")[0][:, 1] > take.bone(6, "ada", "rightUpperArm")[0][:, 1])
        / RATE
    ),
    "hand from his head": lambda take: min(
        np.linalg.norm(take.bone(6, "theo", hand)[0] - take.bone(6, "theo", "head")[0], axis=1).min()
        for hand in ("leftHand", "rightHand")
    ),
}


@slow
@pytest.mark.parametrize(
    ("note", "least_changes"),
    [
        ("bigger", {"loudness": 1, "hand travel": 0.6, "scowl": 0.03}),
        ("smaller", {"loudness": -2, "hand travel": -0.3, "scowl": -0.1}),
        (
            "slower, wait 2 s, look away; Ada: wave",
            {"seconds": 0.6, "start": 1.9, "gaze off": 30, "her hand is up": 0.8},
        ),
        ("faster, hide it; Ada: look at the door", {"seconds": -0.5, "scowl": -0.2, "her gaze off": 20}),
        ("happy, keep still", {"smile": 0.2, "hand travel": -0.6}),
        ("back off, facepalm", {"apart": 0.25, "hand from his head": -0.15}),
        ("sit down", {"hips": -0.2}),
    ],
)
def test_each_kind_of_note_has_its_effect(rehearsal, old, note, least_changes):
    new = rehearsal.retake(old, 6, note)
    assert_same_until(6, old, new)
    changes = {name: MEASURES[name](new) - MEASURES[name](old) for name in least_changes}
    assert all(changes[name] / least >= 1 for name, least in least_changes.items()), changes


@slow
def test_a_locked_actor_is_as_before_and_comes_in_on_time_over_a_line_that_runs_long(rehearsal, old):
    rehearsal.notebook().add(7, {"text": "bigger, wait 3 s"})
    new = rehearsal.retake(old, 6, "much slower, wait 2 s, back off", lock=["Ada"])
    assert_same_until(6, old, new)
    assert_whole(new)
    assert new.poses["ada"].tobytes().startswith(old.poses["ada"].tobytes()) and new.sound(7) == old.sound(7)
    assert "outlasts" in rehearsal.remarks[0] and new.span(8).stop > len(old.poses["ada"])
    assert new.span(6).stop > new.span(7).start == old.span(7).start
    assert new.span(8).start >= new.span(6).stop
    assert new.gaze_off_deg(7, "theo", "ada") < 15


@slow
def test_an_actor_makes_way_for_a_locked_one_whose_old_path_it_now_stands_on(tmp_path):
    script = (
        "INT. ROOM - DAY\n\n[[Ada loves Theo.]]\n\nTHEO\nStay there.\n\nADA\nWhy should I?\n\nTHEO\nPlease.\n"
    )
    rehearsal = Rehearsal(tmp_path, script)
    rehearsal.notebook().add(2, {"text": "much closer"})
    old = rehearsal.perform()
    new = rehearsal.retake(old, 1, "much closer", lock=["ada"])
    assert least_gap_m(new) > 0.45


@slow
def test_an_actor_makes_way_when_a_short_step_has_halved_the_old_gap(tmp_path, piper):
    script = (SHOWCASE / "last_train.fountain").read_text(encoding="utf-8")
    rehearsal = Rehearsal(tmp_path, script, SHOWCASE / "betrayal.toml")
    old = rehearsal.perform()
    new = rehearsal.retake(old, 4, "very angry, look away", lock=["ada"])
    assert least_gap_m(new) > 0.45


@slow
def test_a_retaken_actor_still_appraises_a_locked_one(tmp_path):
    rehearsal = Rehearsal(tmp_path, SCRIPT.replace("Then tell me once more.", "You fool. [[insult]]"))
    new = rehearsal.retake(rehearsal.perform(), 6, "flat", lock=["ada"])
    stirred = [
        e for e in new.events if e["event"] == "emotion.stirred" and e["time"] > new.span(7).start / RATE
    ]
    assert ("theo", "anger", "ada") in [(e["actor"], e["emotion"], e["target"]) for e in stirred]
    assert felt(new, 8, "theo", "anger") > felt(new, 6, "theo", "anger") + 0.2


@slow
def test_verdicts_and_notes_on_earlier_lines_wait_and_a_retake_can_be_retaken(rehearsal, old):
    notebook, made = rehearsal.notebook(), Choices(old.events)
    verdicts = [v for n in (1, 6) for v in made.verdicts(notebook.setting(n), "dislike", None, None)]
    for _ in range(20):
        notebook.judge(verdicts)
    notebook.add(2, {"text": "wait 2 s"})
    second = rehearsal.retake(old, 6, "slower")
    assert_same_until(6, old, second)
    chosen = {e["gesture"] for e in Choices(second.events).by_number[6] if e["actor"] == "theo"}
    assert chosen.isdisjoint(verdict.gesture for verdict in verdicts if verdict.actor == "theo")
    assert not rehearsal.remarks

    rehearsal.forget_notes()
    assert_same_until(8, second, rehearsal.retake(second, 8, "bigger"))
    assert not rehearsal.remarks


@slow
def test_a_take_with_a_jump_in_it_is_kept_whole_and_blended(rehearsal):
    old = rehearsal.perform(cues.Jump(number=4, at=4.0), cues.Feel("ada", "fear", 0.9, at=5.0))
    new, tick = rehearsal.retake(old, 6, "slower"), old.prepared(6)
    assert "blended" in rehearsal.remarks[0]
    spoken = [event["utterance"] for event in new.events if event["event"] == "speech.started"]
    assert (
        len(set(spoken)) == len(spoken) and new.sound(5) == old.sound(5) and new.seconds(6) > old.seconds(6)
    )
    for who, poses in new.poses.items():
        since = tick - next(track.first_tick for track in reversed(new.tracks) if track.id == who)
        assert poses[:since].tobytes() == old.poses[who][:since].tobytes()
        assert np.abs(np.diff(poses["hips"][since - 2 : since + RATE], axis=0)).max() < 0.08


def test_an_edit_before_the_line_or_to_a_locked_one_is_refused(rehearsal, old):
    rehearsal.script.write_text(SCRIPT.replace("once more", "again").replace("I see", "Ah"), encoding="utf-8")
    with pytest.raises(TakeError, match="Retake from line 5"):
        rehearsal.retake(old, 6)
    with pytest.raises(TakeError, match='without locking "ada"'):
        rehearsal.retake(old, 5, lock=["ada"])


def numbers_shown(take):
    return [beat["number"] for beat in take.script["beats"] if "number" in beat]


def assert_carried_on(number, old, new):
    """With the old frames up to the line, and no line that starts over the one before."""
    tick = old.prepared(number)
    assert all(new.poses[who][:tick].tobytes() == poses[:tick].tobytes() for who, poses in old.poses.items())
    assert new.span(number).start >= new.span(number - 1).stop
    assert_whole(new)


def test_a_trim_names_its_script_and_can_be_retaken(rehearsal, old):
    part = rehearsal.trim(old, old.span(5).start - 1)
    assert part.facts.screenplay.name == "scene.fountain" and numbers_shown(part) == [5, 6, 7, 8]
    new = rehearsal.retake(part, 7, "slower")
    assert_carried_on(7, part, new)
    assert new.sound(6) == part.sound(6) and new.seconds(7) > part.seconds(7)
    with pytest.raises(TakeError, match=r"lacks the start of line 4\. Retake from line 5"):
        rehearsal.retake(part, 4)


@slow
def test_a_trim_within_a_line_is_retaken_from_the_next_but_one_that_ends_there_is_refused(rehearsal, old):
    part = rehearsal.trim(old, old.span(6).start + RATE)
    new = rehearsal.retake(part, 7, "slower")
    assert_carried_on(7, part, new)
    assert new.span(7).start == part.span(7).start
    with pytest.raises(TakeError, match="breaks off before line 7 begins"):
        rehearsal.retake(rehearsal.trim(old, 0, old.prepared(7) + 1), 7)


@slow
def test_a_splice_keeps_each_part_s_notes_and_is_retaken_on_either_side_of_its_join(rehearsal, old):
    slower, middle = rehearsal.retake(old, 7, "slower"), old.span(6).start + RATE
    head = rehearsal.trim(old, 0, middle)
    both = rehearsal.splice(head, rehearsal.trim(slower, middle))
    assert numbers_shown(both) == [1, 2, 3, 4, 5, 6, 6, 7, 8]  # each part has some of line 6
    notes = rehearsal.splice(head, slower).facts.screenplay.notes
    assert [(first, "slower" in text) for first, text in notes] == [(1, False), (7, True)]
    assert both.facts.orders[both.sound(8)[0].utterance] == slower.facts.orders[slower.sound(8)[0].utterance]
    for number, joins in ((2, ()), (7, both.facts.joins)):
        new = rehearsal.retake(both, number, "bigger")
        assert_carried_on(number, both, new)
        assert new.facts.joins == joins
    ((first, end),) = both.facts.joins
    assert end - first == RATE / 2 and end == len(head.poses["ada"])
    assert rehearsal.trim(both, first + 2).facts.joins == ((0, end - first - 2),)
    with pytest.raises(TakeError, match="line 7 is prepared within the blend"):
        rehearsal.retake(rehearsal.splice(head, rehearsal.trim(old, old.prepared(7) - 2)), 7)


def test_a_splice_of_two_scripts_says_that_it_keeps_neither(rehearsal, old):
    one, other = rehearsal.trim(old, 0, RATE), rehearsal.trim(old, RATE, 2 * RATE)
    with closing(sqlite3.connect(other.path)) as db, db:
        db.execute("UPDATE meta SET value = REPLACE(value, 'scene.fountain', 'other.fountain')")
    both = rehearsal.splice(one, other)
    assert "different scripts" in rehearsal.remarks[0] and both.script is None
    with pytest.raises(TakeError, match="spliced from several"):
        rehearsal.retake(both, 1)


TWO_SCENES = """INT. KITCHEN - NIGHT

ADA stands by a table with a cup on it. THEO enters.

ADA
Tea?

Ada picks up the cup. She hands it to Theo.

MEI (V.O.)
He took it.

THEO
Thanks.

ADA ^
Careful.

Ada exits.

THEO
She did not even say goodbye to me.

EXT. STREET - DAY

Ada and Theo stand there.

ADA
Well?
"""


@slow
def test_a_lock_holds_through_props_voices_exits_and_cuts(tmp_path):
    rehearsal = Rehearsal(tmp_path, TWO_SCENES)
    old = rehearsal.perform()
    rehearsal.notebook().add(5, {"text": "wait 3 s"})
    new = rehearsal.retake(old, 1, "Theo: afraid, step back", lock=["ada"])
    assert new.stays("ada") == old.stays("ada") and len(new.stays("ada")) == 2 and not rehearsal.remarks
    assert [new.span(number).start for number in (3, 4, 6)] == [old.span(n).start for n in (3, 4, 6)]
    assert new.sound(2)[0].speech == old.sound(2)[0].speech
    assert "give" in [event["cue"] for event in new.events if event["event"] == "cue.done"]
    assert new.event("speech.cancelled", 5)["time"] == pytest.approx(new.cuts[-1] / RATE)


def test_a_trim_holds_nothing_of_the_script_or_its_notes_beyond_what_it_plays(rehearsal):
    rehearsal.script.write_text(SCRIPT + "\n/* SECRET: recast him */\n", encoding="utf-8")
    rehearsal.script.with_suffix(".notes.toml").write_text("# SECRET\n[[note]]\nwords='late'\ntext='bigger'")
    whole = rehearsal.perform()
    data = rehearsal.trim(whole, 0, whole.span(2).stop).path.read_bytes()
    assert b"SECRET" in whole.path.read_bytes() and b"You are late" in data
    assert not [
        text for text in (b"SECRET", b"bigger", b"whole truth", b"KITCHEN - NIGHT\\n") if text in data
    ]


def said(take):
    return [(event["id"], event["text"]) for event in take.events if event["event"] == "speech.started"]


NEW_LINE = SCRIPT.replace("THEO\nThe train.", "THEO\nWait.\n\nTHEO\nThe train.")


@pytest.mark.parametrize(("script", "number"), [(NEW_LINE, 7), (SCRIPT.replace("ADA\nAgain?\n\n", ""), 5)])
def test_a_take_s_lines_are_found_by_their_words_after_others_are_added_or_cut(
    rehearsal, old, script, number
):
    rehearsal.script.write_text(script, encoding="utf-8")
    new, tick = rehearsal.retake(old, number, "slower"), old.prepared(6)
    assert all(new.poses[who][:tick].tobytes() == poses[:tick].tobytes() for who, poses in old.poses.items())
    assert [text for _, text in said(new)] == [text for _, text in said(old)]
    assert said(new)[4:] == [(f"script.{number + n}", text) for n, (_, text) in enumerate(said(old)[4:], -1)]
    assert new.seconds(number) > old.seconds(6) and "added or cut" in rehearsal.remarks[0]
    with TakeReader(old.path) as take:
        made = Choices.in_take(take, open_production(rehearsal.script).play).by_number[number]
    assert [e["gesture"] for e in made] == [e["gesture"] for e in Choices(old.events).by_number[6]] != []


def test_a_new_line_is_retaken_from_where_it_comes(rehearsal, old):
    rehearsal.script.write_text(NEW_LINE, encoding="utf-8")
    new, words = rehearsal.retake(old, 2), [text for _, text in said(old)]
    assert [text for _, text in said(new)] == [words[0], "Wait.", *words[1:]]
    assert new.prepared(2) == old.prepared(2) and not rehearsal.remarks
    with pytest.raises(TakeError, match="added or cut"):
        rehearsal.retake(old, 1, lock=["ada"])


def test_an_actor_keeps_the_old_take_s_voice_unless_none_of_its_speech_is_kept(rehearsal, old, monkeypatch):
    voices, submit = [], shared_worker().submit
    monkeypatch.setattr("voice.casting.installed_models", lambda: [it.piper.name for it in CAST.values()])

    def speak(order):
        voices.append(order.voice)
        return submit(order)

    monkeypatch.setattr(shared_worker(), "submit", speak)
    new = rehearsal.retake(old, 2, "slower")
    assert set(voices) == {"espeak:ada", "theo"}
    assert voices.count("theo") == sum(clip.actor == "theo" for clip in new.clips)
    assert new.facts.screenplay.voices == {"ada": "espeak:ada", "theo": "piper:theo"}
    assert '"ada" keeps' in rehearsal.remarks[0]
    monkeypatch.undo()
    with pytest.raises(TakeError, match="offbook voices install"):
        rehearsal.retake(new, 6)


@slow
def test_the_voices_of_a_take_that_does_not_name_them_are_told_by_their_sound(rehearsal, old, piper):
    takes = {"espeak": rehearsal.trim(old, 0), "piper": rehearsal.perform()}
    for engine, made in takes.items():
        with closing(sqlite3.connect(made.path)) as db, db:
            db.execute("UPDATE meta SET value = json_remove(value, '$.voices') WHERE key = 'screenplay'")
        voices = rehearsal.retake(made, 8).facts.screenplay.voices
        assert voices == {"ada": f"{engine}:ada", "theo": f"{engine}:theo"}
