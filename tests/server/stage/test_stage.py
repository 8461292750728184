import numpy as np
import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.saves.snapshot import restore, save
from tests.acting import Performance, contents, cue, held, piece, run, squared, stage_with
from tests.own_clips import playing, walk, wave

EXTRAS = {"up": [0, 18], "down": [0.1, 22], "buyer": [8, 20.5], "player": [8, 20.5]}
# Every feature that keeps state belongs in this scene.
SCENE = (
    cue("enter", temperament={"extraversion": 0.6}),
    cue("enter", "theo", position=[1, 1], facing="ada"),
    cue("enter", "Guard #2"),
    cue("look", target="theo"),
    cue("look", "theo", target="guard_2"),
    held("fear", target="theo", cause="the letter", at=0.4),
    cue("mood", "theo", pleasure=-0.7, hold=True, at=0.9),
    cue("pose", "theo", bones={"head": [0, 0.2, 0, 0.98]}, position=[1.2, 1], at=1.2),
    cue("pose", "theo", face={"jawOpen": 0.5}, at=1.3),
    cue("track", region="face", weight=0.5, only=True, at=1.3),
    cue("exit", "guard_2", at=1.6),
    cue("gain", layer="noise", value=1.8, at=2.2),
    held("fear", target="theo", cause="the letter", intensity=0.2, at=2.6),
    cue("enter", "mei", at=3),
    cue("cut", position=[4, 4], facing=90, at=3.3),
    cue("stop", "theo", at=3.5),
    cue("condition", "buyer", name="laughing", at=5),
    piece("obstacle", "table", position=[3, 2], shape="table"),
    piece("seat", "stool", position=[-2, 0]),
    piece("prop", "cup", position=[3, 2.2]),
    cue("like", target="mei", value=0.8),
    cue("give", prop="cup", to="mei", at=4),
    cue("routine", "mei", name="fidget", priority="script", at=3.2),
    cue("sit", "theo", on="stool", at=4),
    cue("gesture", "theo", name="cross_arms", hold=True, queue=True, at=4),
    piece("obstacle", "table", position=[3.1, 2], at=10.5),
    cue("release", "theo", at=14),
    cue("say", "theo", text="Sit *down*, Mei. [angry] I won't ask again. [shrug]", to="mei", at=6),
    cue("think", "mei", at=9),
    cue("say", "mei", text="Well, I ", open=True, at=11),
    cue("append", "mei", text="might. But you never", at=11.6),
    cue("append", "mei", text=" say please, do you?", end=True, at=12.3),
    cue("hush", "mei", at=13.6),
    cue("listen", "theo", at=13),
    cue("wear", body="kofi", at=16.5),
    piece("obstacle", "bar", position=[0, -20], shape="counter"),
    cue("enter", "regular", position=[0, -19]),
    cue("lean", "regular", on="bar"),
    cue("lie", "regular", at=7),
    cue("kneel", "regular", at=13),
    cue("enter", "host", position=[0, -30]),
    cue("enter", "guest", position=[0, -28]),
    cue("touch", "host", to="guest", how="hug"),
    cue("touch", "guest", to="host", how="grab", at=11),
    piece("seat", "seesaw", position=[0, 20], shape="seesaw"),
    piece("obstacle", "kiosk", position=[8, 19], shape="vending"),
    piece("obstacle", "arcade", position=[10, 19], shape="machine"),
    *(cue("enter", who, position=at) for who, at in EXTRAS.items()),
    *(cue("ride", who, on="seesaw", seconds=3) for who in ("up", "down")),
    cue("drink", "buyer", target="kiosk", seconds=2),
    cue("operate", "player", target="arcade", seconds=4),
    *(cue("join", who, group="friends") for who in EXTRAS),
    *(cue("flee", who, target=[0, 15], at=14) for who in ("up", "down")),
    *(cue("walk", who, to=[9, 24], at=14.5) for who in ("buyer", "player")),
    piece("obstacle", "arcade", position=[-8, 3], facing=180, shape="machine"),
    piece("prop", "durian", position=[-8.4, 0.8], shape="snack"),
    piece("nature", "durian", features=["grown", "food"], smell=-0.3),
    {"cue": "story", "time": "night"},
    cue("enter", "visitor", position=[-8, 0]),
    cue("autonomy", "visitor"),
    cue("motive", "visitor", name="curiosity", value=0.8),
    {"cue": "event", "name": "win", "to": "visitor", "likelihood": 0.6, "at": 1},
    {"cue": "event", "name": "explosion", "position": [-8, 6], "witnesses": ["visitor"], "at": 9},
    {"cue": "event", "name": "lose", "to": "visitor", "at": 12},
    cue("mask", "theo", emotion="anger", behind="joy", at=7),
    cue("enter", "mime", position=[-20, 0]),
    playing(walk(), "mime", loop=True, seconds=6, at=1),
    playing(wave(), "mime", parts="arms", mirror=True, at=3),
    cue("wait", seconds=1, at=16.6),
    {"cue": "speed", "value": 0.3, "at": 17},
)
SCENE_S = 18


def test_the_same_seed_gives_the_same_frames_and_another_does_not():
    first, again, other = (contents(run(stage_with(*SCENE, seed=seed), SCENE_S)) for seed in (5, 5, 6))
    assert first == again
    assert all(a[3] != b[3] for a, b in zip(first, other, strict=True))


def test_save_restore_and_run_on_is_the_same_as_never_stopping():
    expected = contents(run(stage_with(*SCENE), SCENE_S))
    stage, frames = stage_with(*SCENE), []
    for _ in range(4 * SCENE_S):
        stage = restore(save(stage))
        frames += run(stage, 0.25)
    assert contents(frames) == expected
    assert (stage.describe("mei")["holding"], stage.describe("theo")["seat"]) == ({"left": "cup"}, "stool")


def test_order_and_bystanders_change_nobody():
    ada, theo = cue("enter", position=[0, 0]), cue("enter", "theo", position=[1, 1])
    looks = cue("look", target="theo"), cue("look", "theo", target="ada"), held("anger")
    extras = [cue("enter", f"extra {n}", position=[n, 30], at=n / 10) for n in range(9)]
    plain, crowded = (
        Performance(run(stage_with(*cues, *looks), 3), "ada")
        for cues in ([ada, theo], [extras[0], theo, ada, *extras[1:]])
    )
    assert plain.poses.tobytes() == crowded.poses.tobytes()


def test_cues_run_on_their_tick_and_report_their_id():
    frames = run(
        stage_with(cue("enter"), cue("calm", at=0.5, id="x"), cue("stop", "nobody", at=0.6, id=7)), 1
    )
    assert frames[30].events == [{"time": 0.5, "event": "cue.done", "cue": "calm", "actor": "ada", "id": "x"}]
    (failure,) = frames[36].events
    assert (failure["event"], failure["id"]) == ("cue.failed", 7)
    assert 'no actor "nobody"' in failure["error"]


def test_a_batch_with_a_bad_cue_changes_nothing():
    stage = stage_with(cue("enter"))
    with pytest.raises(UserError, match=r'Cue 3 of 3: .*Did you mean "theo"'):
        stage.take(parse_cues([cue("enter", "theo"), held("joy", at=1), cue("look", target="teo")]))
    assert (list(stage.world.actors), stage.waiting) == (["ada"], [])


@pytest.mark.parametrize(
    ("bad", "message"),
    [(cue("enter", "ADA"), "already on stage"), (cue("look", target="ada"), "itself")],
)
def test_impossible_cues_are_refused(bad, message):
    with pytest.raises(UserError, match=message):
        stage_with(cue("enter"), bad)


@pytest.mark.slow
def test_a_stage_admits_2000_actors_and_no_more():
    stage = stage_with(*(cue("enter", f"extra {n}") for n in range(2000)))
    poses = stage.step().poses
    assert len(np.unique(np.round(poses["hips"][:, [0, 2]] / 1.2), axis=0)) == 2000
    with pytest.raises(UserError, match="full"):
        stage.take(parse_cues([cue("enter")]))


def test_a_cut_moves_an_actor_at_once_and_flags_the_frame():
    frames = run(
        stage_with(*squared([cue("enter")]), cue("cut", position=[-1000, 1000], facing=[0, 1000], at=0.5)), 2
    )
    moved = Performance(frames[30:], "ada")
    assert [frame.tick for frame in frames if frame.cut] == [30]
    assert moved.place("hips")[0, [0, 2]] == pytest.approx([-1000, 1000], abs=0.1)
    assert moved.angles_deg("head")[0, :30] == pytest.approx(90, abs=30)
    assert np.ptp(moved.place("leftFoot"), axis=0).max() < 0.001


def test_a_watcher_does_not_follow_whoever_takes_an_empty_slot():
    cues = [cue("enter"), cue("enter", "theo", position=[0, 2]), cue("look", target="theo")]
    cues += [cue("exit", "theo", at=1), cue("enter", "mei", position=[-2, 0], at=1)]
    ada = Performance(run(stage_with(*cues, cue("gain", layer="gaze", value=0)), 3), "ada")
    assert abs(ada.angles_deg("head")[0, -1]) < 10


def test_names_bodies_and_facing():
    stage = stage_with(
        cue("enter", "Mei"), cue("enter", "Guard #2", position=[-2, 0], facing="mei", body="Kofi")
    )
    mei, guard = stage.describe("mei"), stage.describe("guard_2")
    assert (mei["name"], mei["body"]) == ("Mei", "mei")
    assert (guard["name"], guard["body"], guard["facing"]) == ("Guard #2", "kofi", pytest.approx(90))
