"""Automatic coverage keeps the rules of continuity, and cuts as an editor would."""

from itertools import groupby, pairwise

import numpy as np
import pytest

from tests.clients.stagings import CROWN_M, RATE, UP, Staging, covered, is_hidden, on_screen, seeded, side

SEEDS = range(8)
PAIR = {"ada": (-0.65, 1.5, 0), "theo": (0.65, 1.7, 0)}
NEIGHBOURS_M = (0.5, 0.7, 0.9)
SINGLES = ("over", "medium", "close", "tight")


def pair():
    return Staging(PAIR).wait(3).say("ada", "theo")


def jumping():
    staging = pair().say("theo", "ada")
    staging.cut = True
    return staging.wait(3)


def setting_off():
    staging = pair().say("theo", "ada")
    staging.events.append({"event": "cue.started", "cue": "walk", "actor": "ada"})
    return staging.begin("ada", "theo").wait(1).wait(2, ada=(-1, 0, 0))


def heated():
    staging = Staging(PAIR).feel(ada=0.8, theo=0.8).wait(3)
    for _ in range(3):
        staging.say("ada", "theo").say("theo", "ada")
    return staging


def leaving():
    staging = pair().begin("theo", "ada").wait(0.5).end("theo")
    del staging.eyes["theo"]
    return staging.wait(2)


def with_neighbour(beside_m):
    return Staging(PAIR | {"mei": (0.65 + beside_m, 1.5, 0)}).wait(3).say("ada", "theo")


# Each scene, and the shots that it should get. A camera that moves in lists each size.
GRAMMAR = {
    "calm talk goes over the shoulder, and back to a two-shot": (
        pair().say("theo", "ada").say("ada", "theo").say("theo", "ada").say("ada", "theo"),
        "wide, two, over theo, over ada, over theo, two",
    ),
    "closer as feeling rises": (
        pair()
        .feel(theo=0.3)
        .say("theo", "ada")
        .feel(ada=0.6)
        .say("ada", "theo")
        .feel(theo=0.9)
        .say("theo", "ada"),
        "wide, two, over theo, close ada, tight theo",
    ),
    "a scene that opens heated starts loose": (
        heated(),
        "wide, two, over theo, over ada, over theo, two, close theo",
    ),
    "a blow is seen to land": (
        pair().begin("theo", "ada").wait(3).feel(ada=0.7).wait(5),
        "wide, two, over theo, close ada, over theo",
    ),
    "a long speech is broken by its listener": (
        pair().say("theo", "ada", 11),
        "wide, two, over theo, over ada, over theo",
    ),
    "a walk is seen wide": (pair().say("theo", "ada").wait(2, ada=(-1, 0, 0)), "wide, two, over theo, wide"),
    "nobody is cut to who is about to walk": (setting_off(), "wide, two, over theo, wide"),
    "two at once share the picture": (
        pair().say("theo", "ada").begin("ada", "theo").begin("theo", "ada").wait(3),
        "wide, two, over theo, two",
    ),
    "silence draws back": (pair().say("theo", "ada").wait(10), "wide, two, over theo, two, wide"),
    "a cut is established": (jumping(), "wide, two, over theo, wide"),
    "nobody is shown who has gone": (leaving(), "wide, two, over theo, wide"),
    "a voice off is played on its hearer": (
        Staging({"ada": PAIR["ada"]}).wait(3).say("radio", "ada"),
        "wide, medium ada",
    ),
    "a soliloquy": (Staging({"ada": PAIR["ada"]}).wait(3).say("ada", None), "wide, medium ada"),
    "an empty stage": (Staging({}).wait(1), "wide"),
}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    stagings = {(seed, walking): seeded(seed, walking) for seed in SEEDS for walking in (False, True)}
    stagings |= {beside_m: with_neighbour(beside_m) for beside_m in NEIGHBOURS_M}
    stagings |= {name: staging for name, (staging, _) in GRAMMAR.items()}
    shots = covered(stagings.values(), tmp_path_factory.mktemp("coverage"))
    return dict(zip(stagings, zip(stagings.values(), shots, strict=True), strict=True))


def frames(films, walking, every=1):
    """The seed and time for a failure's message, the staging, its players by id, and the shot."""
    for seed in SEEDS:
        staging, shots = films[seed, walking]
        for step, shot in list(zip(staging.steps, shots, strict=True))[::every]:
            yield (seed, step["timeS"]), staging, {player["id"]: player for player in step["players"]}, shot


def cuts(films):
    for walking in (False, True):
        for (_, earlier, _, before), (where, staging, players, after) in pairwise(frames(films, walking)):
            if earlier is staging and before["number"] != after["number"]:
                yield (walking, *where), staging, players, before, after


def name_of(shot):
    return f"{shot['framing']} {shot['subject']}" if shot["framing"] in SINGLES else shot["framing"]


@pytest.mark.parametrize("name", GRAMMAR)
def test_it_chooses_shots_as_an_editor_would(films, name):
    assert ", ".join(shown for shown, _ in groupby(films[name][1], name_of)) == GRAMMAR[name][1]


def test_people_who_stand_still_are_only_ever_seen_from_one_side_of_their_line(films):
    sides, framings = {}, set()
    for where, _, players, shot in frames(films, walking=False):
        if "other" in shot:
            one, other = sorted([shot["subject"], shot["other"]])
            seen_from = side(players[one], players[other], shot)
            assert sides.setdefault((where[0], one, other), seen_from) == seen_from, where
            framings.add(shot["framing"])
    assert framings == {"wide", "two", *SINGLES} and set(sides.values()) == {-1, 1}


def test_no_cut_crosses_the_line_when_people_walk_either(films):
    checked = 0
    for where, _, players, before, after in cuts(films):
        talkers = [{shot.get("subject"), shot.get("other")} for shot in (before, after)]
        for index, shot in enumerate((before, after)):
            if "other" in shot and ((after, before)[index]["framing"] == "wide" or talkers[0] == talkers[1]):
                line = players[shot["subject"]], players[shot["other"]]
                assert side(*line, before) == side(*line, after), where
                checked += 1
    assert checked > 8 * len(SEEDS)


def test_no_shot_is_too_short(films):
    for seed in SEEDS:
        for walking in (False, True):
            shots = groupby(films[seed, walking][1], lambda shot: shot["number"])
            lengths_s = [len(list(steps)) / RATE for _, steps in shots]
            assert lengths_s[0] >= 2.5 and min(lengths_s[:-1]) >= 1.5, (seed, walking)


def test_a_cut_that_keeps_its_subject_changes_the_angle_or_the_size(films):
    def held(shot, players):
        return (
            set(players)
            if shot["framing"] == "wide"
            else {shot["subject"], shot["framing"] == "two" and shot["other"]} - {False}
        )

    def aim_and_height(shot):
        aim = np.subtract(shot["target"], shot["position"])
        return complex(*aim[::2]), np.linalg.norm(aim) * np.tan(np.radians(shot["fovDegrees"] / 2))

    kept = [cut for cut in cuts(films) if held(cut[3], cut[2]) & held(cut[4], cut[2])]
    for where, _, _, before, after in kept:
        turn, growth = np.divide(aim_and_height(after), aim_and_height(before))
        assert abs(np.angle(turn, deg=True)) > 29.9 or not 1 / 1.49 < growth.real < 1.49, where
    assert len(kept) > 8 * len(SEEDS)


def test_the_faces_that_a_shot_is_of_are_in_the_picture_and_nothing_hides_them(films):
    for where, staging, players, shot in frames(films, walking=False, every=5):
        for role in {"wide": (), "two": ("subject", "other")}.get(shot["framing"], ("subject",)):
            player = players[shot[role]]
            assert not is_hidden(player, shot, players.values(), staging.boxes), where
            assert np.abs(on_screen(player["eyes"], shot, staging.aspect)).max() < 0.9, where


@pytest.mark.parametrize("beside_m", NEIGHBOURS_M)
def test_a_two_shot_does_not_slice_a_neighbour(films, beside_m):
    staging, (*_, shot) = films[beside_m]
    sides = [on_screen(staging.eyes["mei"] + (x, 0, 0), shot, staging.aspect)[0] for x in (-0.2, 0.2)]
    assert shot["framing"] == "two" and (abs(sides[0]) < 1) == (abs(sides[1]) < 1)


def test_a_wide_holds_everyone_from_head_to_foot(films):
    for where, staging, players, shot in frames(films, walking=False, every=5):
        for player in players.values() if shot["framing"] == "wide" else ():
            for point in (player["eyes"] + CROWN_M * UP, player["eyes"] * (1 - UP)):
                assert np.abs(on_screen(point, shot, staging.aspect)).max() < 1, where


def test_a_single_has_headroom_and_looking_room(films):
    for where, staging, players, shot in frames(films, walking=False, every=5):
        if shot["framing"] in SINGLES:
            eyes, ahead = (np.array(players[shot[role]]["eyes"]) for role in ("subject", "other"))
            x, y = on_screen(eyes, shot, staging.aspect)
            looks = on_screen(eyes + 0.05 * (ahead - eyes), shot, staging.aspect)[0] - x
            assert 0.1 < y < 0.5 and on_screen(eyes + CROWN_M * UP, shot, staging.aspect)[1] < 1, where
            assert x * looks < 0, where
