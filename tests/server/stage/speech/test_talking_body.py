import numpy as np
import pytest

from tests.acting import RATE, Performance, act, angle_deg, cue, held, piece, run, squared, stage_with
from tests.speaking import PAIR, clips, end_s, events, gestures_made

SPEECH = (
    "We painted the kitchen on Sunday. The ladder was broken, and the ceiling was damp. "
    "My brother promised to help, but he fell asleep in the garden. So the work took until midnight."
)
QUIET = [cue("gain", layer=layer, value=0) for layer in ("noise", "sway", "gaze", "resting")]


def talk(*cues, text=SPEECH, seconds=14, seed=0):
    return gestures_made(stage_with(*PAIR, *cues, cue("say", text=text, to="theo", at=2), seed=seed), seconds)


def accents_s(frames):
    return np.array([clip.start_s + accent.at_s for clip in clips(frames) for accent in clip.speech.accents])


def looks_at(frames, who, other):
    """In each frame, whether the eyes are within a face's width of the other's."""
    own, their = Performance(frames, who), Performance(frames, other)
    sight = own.turn("leftEye").apply([0, 0, 1])
    return angle_deg(sight, their.place("leftEye") - own.place("leftEye")) < 6


def test_the_chest_fills_before_a_line_and_empties_through_it():
    def chest_deg(at):
        cues = (
            cue("gain", layer="talk", value=0),
            cue("say", text="The whole of the garden was under water.", at=at, gestures=False),
        )
        performance = act(*QUIET, *cues, seconds=6)
        return -np.degrees(
            (performance.local("chest") * performance.local("upperChest")).as_rotvec()[:, 0]
        ), clips(performance.frames)[0]

    lift, clip = chest_deg(3)
    start, end = round(clip.start_s * RATE), round(end_s(clip) * RATE)
    assert abs(lift[start - RATE : end].argmax() - RATE) < 12
    assert lift[start] - lift[end] > 1.5


def test_the_head_dips_on_the_accents():
    frames, _ = talk(*QUIET, cue("gain", layer="hands", value=0), seconds=12)
    pitch = Performance(frames, "ada").angles_deg("head")[1]
    around = np.array([pitch[round(at_s * RATE) - 18 :][:36] for at_s in accents_s(frames) if at_s < 11])
    mean = around.mean(axis=0)
    assert abs(mean.argmax() - 18) <= 5 and np.ptp(mean) > 1.2
    assert Performance(frames, "ada").face("browOuterUpLeft").max() > 0.25


@pytest.mark.parametrize("emotion", ["anger", "joy"])
def test_strokes_land_on_or_just_before_their_stress_and_nothing_pops(emotion):
    frames, made = talk(held(emotion, intensity=0.6))
    performance, stresses_s = Performance(frames, "ada"), accents_s(frames)
    beats = [action for action in made["ada"] if action.cue.name.startswith("beat")]
    assert len(beats) >= 5
    for beat in beats:
        hand = performance.place(f"{beat.cue.hand}Hand") - performance.place("upperChest")
        hand = performance.turn("upperChest").inv().apply(hand)  # an angry speaker turns about
        speed = np.linalg.norm(np.diff(hand, axis=0), axis=1)
        stress = round(RATE * stresses_s[abs(stresses_s - beat.timed.apex_s).argmin()])
        # The hand is fast in the quarter second before the vowel, and has all but stopped when it sounds.
        assert speed[stress - 1 : stress + 2].min() < 0.5 * speed[stress - 15 : stress].max()
    assert performance.acceleration().max() < 80


def test_mood_and_style_set_how_much_an_actor_gestures():
    def count(*cues):
        return sum(len(talk(*cues, seed=seed)[1]["ada"]) for seed in range(2))

    assert count(held("anger")) > 2 * count(held("distress"))
    assert count(cue("gain", layer="hands", value=0)) == 0


@pytest.mark.parametrize(
    ("text", "gesture"),
    [
        ("*No*.", "shake_head"),
        ("*Yes*!", "nod"),
        ("It was *me*.", "me"),
        ("It was *you*.", "you"),
        ("Put it *there*.", "there"),
        ("It was *huge*.", "big"),
        ("I don’t *know*.", "shrug"),  # noqa: RUF001
        ("Good [waves] morning.", "wave"),
        ("Fine. [shakes head]", "shake_head"),
    ],
)
def test_gestures_fit_the_words(text, gesture):
    assert gesture in [action.cue.name for action in talk(text=text, seconds=3.5)[1]["ada"]]


def test_an_angry_no_is_said_with_the_hands():
    _, made = talk(held("anger"), text="I told you *no*.", seconds=4.5)
    assert made["ada"] and "shake_head" not in [action.cue.name for action in made["ada"]]


def test_speech_leaves_a_full_hand_and_a_held_pose_alone():
    cup = piece("prop", "cup", position=[-0.2, 1.0, 0.35]), cue("take", prop="cup", hand="right")
    frames, made = talk(*cup, cue("point", target=[3, 3], hand="left", hold=True), held("anger"), seconds=9)
    assert not events(frames, "cue.failed")
    assert not [action for action in made["ada"] if action.started and action.parts != ["head"]]


def test_gaze_follows_the_turn():
    speaker, listener, away_at_start = [], [], 0
    for seed in range(4):
        frames, _ = talk(seed=seed, seconds=16)
        start, end = (round(RATE * events(frames, f"speech.{e}")[0]["time"]) for e in ("started", "finished"))
        speaking = looks_at(frames, "ada", "theo")
        speaker.append(speaking[start:end].mean())
        listener.append(looks_at(frames, "theo", "ada")[start + RATE : end].mean())
        away_at_start += not speaking[start]
        assert speaking[end - 20 : end].mean() > 0.5
    assert 0.35 < np.mean(speaker) < np.mean(listener) and np.mean(listener) > 0.7
    assert away_at_start >= 2


def test_listeners_answer_at_the_ends_of_phrases_as_the_speaker_moves_them():
    runs = [talk(seed=seed) for seed in range(3)]
    assert np.mean([len(made["theo"]) for _, made in runs]) >= 2
    frames, made = runs[-1]
    pitch = Performance(frames, "theo").angles_deg("head")[1]
    assert np.ptp(pitch[4 * RATE :]) > 4
    starts_s = np.array(
        [event["time"] for event in events(frames, "speech.word") if event["word"][-1] in ",."]
    )
    assert all(0 < min(a.timed.apex_s - starts_s[starts_s < a.timed.apex_s]) < 1.5 for a in made["theo"])
    assert {action.cue.name for action in talk(held("anger"))[1]["theo"]} & {"recoil", "doubt"}


def test_talk_borrows_the_eyes_and_gives_them_back():
    mei = cue("enter", "mei", position=[-2.5, 2], facing="ada")
    far = cue("enter", "kofi", position=[0, 12], facing="ada")
    stage = stage_with(
        *PAIR, mei, far, cue("look", target="mei"), cue("say", text="Yes, I think so.", to="theo", at=2)
    )
    frames = run(stage, 3)
    assert [stage.describe(who)["listening_to"] for who in ("theo", "mei", "kofi")] == ["ada", "ada", None]
    frames += run(stage, 9)
    assert looks_at(frames, "ada", "theo")[3 * RATE : 6 * RATE].mean() > 0.5
    assert looks_at(frames, "ada", "mei")[9 * RATE :].mean() > 0.5

    steady = cue("look", target="mei", steady=True)
    frames = run(stage_with(*PAIR, mei, steady, cue("say", text=SPEECH, to="theo", at=2, gestures=False)), 6)
    assert looks_at(frames, "ada", "mei")[RATE:].all()


def test_listen_and_think_cover_a_chatbots_delay_until_it_speaks():
    states = cue("look", target="theo"), cue("listen"), cue("think", at=12), cue("say", open=True, at=13)
    stage = stage_with(*squared(PAIR), *states, cue("append", text="Yes.", end=True, at=18))
    frames, made = gestures_made(stage, 17.9)
    assert [
        action for action in made["ada"] if action.timed.apex_s < 12
    ]  # nods to a speaker who is not there
    looking = looks_at(frames, "ada", "theo")
    assert looking[RATE : 12 * RATE].mean() > 0.65 and looking[13 * RATE :].mean() < 0.3
    assert stage.describe("ada")["actions"] == ["think", "say"]
    performance = Performance(frames + run(stage, 3), "ada")
    assert performance.outcomes("listen", "think", "say") == ["done"] * 3
    reach_m = np.linalg.norm(performance.place("rightHand") - performance.place("head"), axis=1)
    assert reach_m[17 * RATE] < 0.3 < reach_m[-1]
