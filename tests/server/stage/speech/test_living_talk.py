"""The whole body in a conversation, on both sides of it."""

from functools import cache
from itertools import groupby

import numpy as np
import pytest

from benchmarks import life
from motion.fitting.portrait import portrait_of
from motion.fitting.strokes import RAISED_ARMS
from server.learning.audition import audition
from server.library.styles import Style
from tests.acting import CAST, RATE, Performance, cue, held, piece, run, stage_with
from tests.limits import out_of_range, pops
from tests.skin import deepest_arm_joint, gap_between_arms, worst_slide_m
from tests.speaking import PAIR, clips, gestures_made

SPEECH = life.SPEECH.read_text(encoding="utf-8")
TIRADE = (
    "I trusted you with one thing. I asked you on Monday, and I asked you again last night. You looked at"
    " me, and you promised. And now the whole street knows, and you stand there and smile!"
    " Get out of my house."
)
FACE_TO_FACE = cue("enter", position=[0, 0]), cue("enter", "theo", position=[0, 1.6], facing="ada")


@cache
def our_life():
    return life.our_life(SPEECH, range(2))


@pytest.mark.parametrize("actor", CAST)
@pytest.mark.parametrize("doing", life.AIMS)
def test_as_much_of_the_body_takes_part_as_of_peoples(doing, actor):
    rows = our_life()[doing][actor]
    for name, figure, (least, most) in zip(
        life.MEASURES, np.median(rows, axis=0), life.AIMS[doing], strict=False
    ):
        assert least < figure < most, name
    assert rows[:, -1].max() > 0.05  # a foot moves


@pytest.mark.parametrize(
    "meanwhile",
    [
        [],
        [piece("seat", "stool", position=[0, -0.4]), cue("sit", on="stool")],
        [cue("walk", to=[-30, 0], speed=0.9)],
        [piece("prop", "cup", position=[-0.2, 0.4]), cue("take", prop="cup")],
    ],
    ids=["standing", "seated", "walking", "carrying"],
)
def test_strokes_differ_and_keep_the_body_whole(meanwhile):
    frames, made = gestures_made(stage_with(*PAIR, *meanwhile, cue("say", text=SPEECH, to="theo", at=5)), 35)
    ada = Performance(frames[5 * RATE :], "ada")
    by_hand = [it for it in made["ada"] if it.cue.name.startswith("beat")]
    apexes = [min(round((it.timed.apex_s - 5) * RATE), 30 * RATE - 1) for it in by_hand]
    places = [
        ada.turn("upperChest")[at]
        .inv()
        .apply(ada.place(f"{it.cue.hand}Hand")[at] - ada.place("upperChest")[at])
        for it, at in zip(by_hand, apexes, strict=True)
    ]
    assert len({it.cue.name for it in by_hand}) >= 4 and np.ptp(np.abs(places), axis=0)[:2].min() > 0.12
    assert out_of_range(ada) == [] and pops(ada) == {}
    assert deepest_arm_joint(ada)[0] < 0 and gap_between_arms(ada).min() > 0.005


def test_beats_keep_off_someone_who_stands_close():
    def furthest_m(apart_m):
        pair = cue("enter", position=[0, 0]), cue("enter", "theo", position=[0, apart_m], facing="ada")
        ada = Performance(run(stage_with(*pair, cue("say", text=SPEECH, to="theo")), 30), "ada")
        return np.percentile([ada.place(f"{side}Hand")[:, 2] for side in ("left", "right")], 97)

    assert furthest_m(0.55) < 0.33 < furthest_m(1.6)


@cache
def tirade(seed):
    cues = held("anger", intensity=0.7), cue("say", text=TIRADE, to="theo", at=3)
    return gestures_made(stage_with(*FACE_TO_FACE, *cues, seed=seed), 20)


def test_a_speech_builds_to_a_height_and_anger_steps_in():
    brows, nearest_m = [], []
    for seed in range(4):
        frames, _ = tirade(seed)
        ada, end_s = Performance(frames, "ada"), max(it.start_s + it.speech.seconds for it in clips(frames))
        quarters = np.array_split(ada.face("browDownLeft")[3 * RATE : round(end_s * RATE)], 4)
        brows.append([quarter.mean() for quarter in quarters])
        nearest_m.append(max(ada.place(foot)[:, 2].max() for foot in ("leftFoot", "rightFoot")))
        assert worst_slide_m(ada) < 0.003
    first, *_, third, _ = np.mean(brows, axis=0)
    assert third > 1.15 * first and np.median(nearest_m) > 0.15


def test_a_hard_line_lands_though_it_names_no_act():
    for seed in range(4):
        _, made = tirade(seed)
        assert {"stung", "bristle", "recoil"} & {it.cue.name for it in made["theo"]}
        assert made["ada"][-1].cue.name == "subside"


def test_whoever_comes_up_is_looked_at_and_acknowledged():
    cues = cue("enter"), cue("enter", "theo", position=[4, 3]), cue("walk", "theo", to="ada")
    frames, made = gestures_made(stage_with(*cues), 7)
    theo = Performance(frames, "theo")
    assert [it.cue.name for it in made["ada"]] == ["acknowledge"]
    assert Performance(frames, "ada").angles_deg("head")[0, : theo.done_at("walk") + RATE].max() > 35


def test_a_held_feeling_keeps_changing_its_shape():
    ada = Performance(run(stage_with(cue("enter"), held("anger", intensity=0.7)), 30)[2 * RATE :], "ada")
    assert np.ptp(ada.face("browDownLeft")) > 0.2
    assert np.corrcoef(ada.face("browDownLeft"), ada.face("mouthPressLeft"))[0, 1] < 0.9


def test_hard_words_put_a_listener_on_the_defensive():
    defensive = {"giving_ground", "braced", "arms_folded", "holding_an_elbow"}
    for seed in range(4):
        stage = stage_with(
            *FACE_TO_FACE, held("anger", intensity=0.7), cue("say", text=TIRADE, to="theo"), seed=seed
        )
        run(stage, 11)
        assert stage.describe("theo")["posture"] in defensive


def test_a_speaker_turns_to_where_a_thought_is_put():
    stage = stage_with(*FACE_TO_FACE, cue("say", text=SPEECH * 2, to="theo"))
    frames, made = gestures_made(stage, 90)
    chest_deg = Performance(frames, "ada").angles_deg("upperChest")[0]
    placed = [it.timed for it in made["ada"] if it.timed and it.timed.aside_deg and it.timed.apex_s < 89]
    turned_deg = [chest_deg[round(it.apex_s * RATE)] * np.sign(it.aside_deg) for it in placed]
    assert len(placed) > 8 and np.mean(np.greater(turned_deg, 0)) > 0.65


def test_a_speech_may_begin_as_its_speaker_enters_and_sets_off():
    for seed in range(12):
        cues = cue("enter"), cue("walk", to=[0, 0.6]), cue("say", text=SPEECH)
        assert np.isfinite(Performance(run(stage_with(*cues, seed=seed), 2), "ada").places).all()


def test_a_listener_nods_in_time_with_the_speaker():
    frames = run(stage_with(*FACE_TO_FACE, cue("say", text=SPEECH, to="theo")), 40)
    speaker, listener = (np.diff(Performance(frames, who).angles_deg("head")[1]) for who in ("ada", "theo"))
    late = RATE // 8
    assert np.corrcoef(speaker[:-late], listener[late:])[0, 1] > 0.15


@pytest.mark.parametrize("seed", range(3))
def test_a_raised_voice_makes_a_listener_start_once_and_not_before_it(seed):
    frames, made = tirade(seed)
    starts = [it for it in made["theo"] if it.cue.name in ("start_back", "ward_off")]
    first_word_s = next(e["time"] for f in frames for e in f.events if e["event"] == "speech.word")
    assert len(starts) == 1 and 0.1 < starts[0].timed.apex_s - first_word_s < 3
    theo, apex = Performance(frames, "theo"), round(starts[0].timed.apex_s * RATE)
    shoulder_m = (
        theo.turn("upperChest").inv().apply(theo.place("leftUpperArm") - theo.place("upperChest"))[:, 1]
    )
    assert shoulder_m[apex + 6] > shoulder_m[apex - 20] + 0.015


def test_a_calm_voice_startles_nobody():
    _, made = gestures_made(stage_with(*FACE_TO_FACE, cue("say", text=TIRADE, to="theo")), 15)
    assert made["theo"] and not {"start_back", "ward_off"} & {it.cue.name for it in made["theo"]}


def test_a_seated_listener_answers_with_the_hands_too():
    cues = piece("seat", "stool", position=[0, -0.4]), *FACE_TO_FACE, cue("sit", on="stool")
    _, made = gestures_made(stage_with(*cues, cue("say", "theo", text=SPEECH * 2, to="ada", at=4)), 100)
    names = {it.cue.name for it in made["ada"]}
    assert "open_a_hand" in names and not names & {"grant", "allow", "marvel"}


def test_hands_swing_from_rest_and_one_often_talks_alone():
    """In the fitted recordings, one hand is up alone for 17% to 59% of the time."""
    heights = np.concatenate([it.wrists[:, :, 1] for it in audition(Style(), talks=True)])
    raised = (heights > RAISED_ARMS).sum(axis=1)
    assert np.mean(raised == 1) > 0.17 and 0.08 < np.mean(raised == 0) < 0.35
    assert np.mean(np.ptp(heights, axis=1) > 0.5) > 0.08


def test_a_styles_gesture_size_sets_the_length_of_strokes():
    short, long = (
        portrait_of(audition(Style(gesture_size=it), talks=True)).strokes.length for it in (0.5, 2)
    )
    assert long > 1.5 * short


def test_someone_shouted_at_keeps_changing_their_defence():
    for seed in range(4):
        cues = held("anger", intensity=0.7), cue("say", text=TIRADE * 2, to="theo")
        stage, postures = stage_with(*FACE_TO_FACE, *cues, seed=seed), []
        for _ in range(20):
            run(stage, 1)
            postures.append(stage.describe("theo")["posture"])
        assert max(len(list(kept)) for _, kept in groupby(postures)) < 10 and "at_ease" not in postures[1:]
