"""How a drawn stroke is made: its elbow, its repeats, and what the eyes do."""

import random

import msgspec
import numpy as np
import pytest

from benchmarks import life
from motion.api import GestureRequest, GestureSpace, SpeechTiming, gestures
from motion.core.vectors import ORIGIN
from motion.fitting.elbows import fit_elbow_swivel
from motion.fitting.figures import people, swivel_terms
from motion.humanoid.face.muscles import face_file
from motion.humanoid.gestures.definition import KeyEntry
from motion.humanoid.gestures.pulls import MAX_PULLS
from server.learning.audition import audition
from server.library.catalogue import built_in_library
from server.library.styles import Style
from tests.acting import RATE, Performance, cue, held, run, stage_with
from tests.speaking import PAIR, clips, gestures_made

SPEECH = life.SPEECH.read_text(encoding="utf-8")
LIBRARY = built_in_library()


def drawn(gesture, thought, shift=ORIGIN):
    """One stroke of the left hand, by an actor who makes no other movement."""
    stage = stage_with(cue("enter"), cue("gain", layer="movement", value=0))
    run(stage, 1)
    space = GestureSpace(thought, 1.0, True, 0.0, 0.0, 0, False, 1.0, False, shift, 0.25)
    timing = SpeechTiming(0.8, [], 0.0, LIBRARY.gesture["poise"], 1.0, space)
    request = GestureRequest(gesture, 0, [0], timing=timing)
    gestures.start(stage.world["ada"].body, request, LIBRARY.shape, random.Random(thought))
    return Performance(run(stage, 1.5), "ada")


def test_the_eyes_go_after_a_wide_hand():
    wide = [drawn(LIBRARY.gesture["beat"], thought, ORIGIN._replace(x=0.7)) for thought in range(8)]
    assert np.median([it.angles_deg("leftEye")[0].max() for it in wide]) > 20


def test_a_gesture_with_the_most_pulls_can_still_be_drawn():
    beat = LIBRARY.gesture["beat"]
    pulls = dict.fromkeys(list(face_file().muscles)[:MAX_PULLS], 0.5)
    keys = [KeyEntry(key.seconds, key.lead, pulls=pulls) for key in (*beat.preparation, *beat.stroke)]
    full = drawn(msgspec.structs.replace(beat, preparation=keys[:1], stroke=keys[1:]), 1)
    assert full.face("browInnerUp").max() > 0.3 and np.ptp(full.place("leftHand")[:, 1]) > 0.15


@pytest.mark.parametrize("place", [(-0.2, -0.4), (0.1, -0.4), (0.1, -0.15), (0.35, -0.3)])
def test_elbows_are_carried_as_peoples_are(place):
    ours = fit_elbow_swivel(audition(Style(), talks=True, seed=0))
    theirs = np.dot(people().elbow_swivel_deg, swivel_terms(*place))
    assert np.dot(ours, swivel_terms(*place)) == pytest.approx(theirs, abs=12)


def test_an_emphatic_beat_is_struck_again_on_the_stressed_syllables():
    stage = stage_with(*PAIR, held("anger", intensity=0.5), cue("say", text=SPEECH * 3, to="theo"))
    frames, made = gestures_made(stage, 120)
    ada, slowed = Performance(frames, "ada"), []
    vowels_s = [it.start_s + p.start_s for it in clips(frames) for p in it.speech.phonemes if p.stressed]
    for beat in (it for it in made["ada"] if it.timed and it.timed.apex_s < 117):
        hand = (
            ada.turn("upperChest")
            .inv()
            .apply(ada.place(f"{beat.cue.hand or 'left'}Hand") - ada.place("neck"))
        )
        speed = np.linalg.norm(np.diff(hand, axis=0), axis=1)
        for time_s in beat.timed.again_s:
            assert abs(np.subtract(vowels_s, time_s)).min() < 0.05
            at = round(time_s * RATE)
            slowed.append(speed[at - 2 : at + 3].min() < 0.5 * speed[at - 12 : at].max())
    assert len(slowed) >= 12 and np.mean(slowed) > 0.75


def test_a_listener_does_not_wait_for_a_long_phrase_to_end():
    text = "I stood outside that restaurant in the pouring rain for nearly an hour and a half last night"
    for seed in range(3):
        cues = held("anger", intensity=0.7), cue("say", text=text, to="theo", at=2)
        frames, made = gestures_made(stage_with(*PAIR, *cues, seed=seed), 9)
        end_s = max(it.start_s + it.speech.seconds for it in clips(frames))
        assert made["theo"][0].timed.apex_s < end_s - 1.5
