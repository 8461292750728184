import random

import pytest

from server.screenplay.play import Speech
from server.screenplay.words.lexicon import word_lists
from server.screenplay.words.phrases import listed
from tests.scripts import moves, play_of, unclear

OPENING = "INT. ROOM\n\nA letter lies on the table.\n\nTHEO\nWell.\n\nADA\nWell.\n\n"


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("Ada crosses to the window.", "ada walk window"),
        ("Ada crosses her arms.", "ada gesture cross_arms"),
        ("She sits, then stands and runs to him.", "ada sit chair, ada stand, ada run theo"),
        ("Ada and Theo sit on the sofa.", "ada sit sofa, theo sit sofa"),
        ("Ada sits. Theo sits.", "ada sit chair, theo sit chair_2"),
        ("He picks up the letter and hands it to her.", "theo take letter, theo give letter ada"),
        (
            "Theo hands her the letter. She puts it down.",
            "theo take letter, theo give letter ada, ada put letter table",
        ),
        ("Ada grabs the letter. Theo takes it from her.", "ada take letter, ada give letter theo"),
        ("Theo turns his back on her.", "theo turn_away ada"),
        ("Ada looks at Theo, who shrugs.", "ada look theo, theo gesture shrug"),
        ("They look at each other.", "theo look ada, ada look theo"),
        ("Smiling, Ada exits.", "ada feel joy, ada exit"),
        ("Ada, furious, storms out.", "ada feel anger, ada exit"),
        ("Theo nods. Looks at the door.", "theo gesture nod, theo look door"),
        ("Ada goes to pick up the letter.", "ada walk, ada take letter"),
        ("Ada leaves the letter on the table.", "ada take letter, ada put letter table"),
        ("Ada walks to the gramophone.", "ada walk gramophone"),
        ("Theo takes her hand.", "theo touch ada"),
        ("Ada slaps him.", "ada touch theo, ada event hit theo"),
        ("Theo takes a deep breath. A long silence.", "theo gesture sigh, pause"),
        ("Enter BORIS. Exit Theo.", "boris enter, theo exit"),
        ("A WAITER enters. The waiter bows.", "waiter enter, waiter gesture bow"),
        ("Ada sits, and the lamp falls and rolls.", "ada sit chair"),
        ("Ada hides her fear.", "ada feel fear, ada mask fear"),
        ("CLOSE ON Ada, who nods. The pair sit.", "ada gesture nod, theo sit chair, ada sit chair_2"),
        (
            "Ada exits. Theo hands her the letter.",
            "ada exit, theo take letter, ada enter, theo give letter ada",
        ),
        ("[[Ada sits.]]", "ada sit chair"),
        ("WREN, a young thief, sneaks in.", "wren enter"),
        ("WREN, 20s, glasses, a thief, tiptoes quietly in.", "wren enter"),
        ("BORIS (forties), furious, barges in.", "boris enter, boris feel anger"),
        ("Ada limps off. Smiling, Ada creeps back in.", "ada exit, ada enter, ada feel joy"),
        ("Ada runs away. Theo slinks out of the room.", "ada exit, theo exit"),
        ("Ada walks away from Theo. Theo steps away.", "ada step_back theo, theo step_back"),
        ("Ada sits. Ada climbs out of the chair.", "ada sit chair, ada stand"),
        ("GUNNER THEO, 50s, a grizzled man, sits.", "theo sit chair"),
        ("Theo blocks the door. Ada pockets the letter.", "theo walk door, ada take letter"),
        (
            "Ada slips into the chair. Captain Theo hurries off to the window.",
            "ada sit chair, theo walk window",
        ),
        (
            "Ada exits. Theo exits. In sneaks Ada. Theo comes running in.",
            "ada exit, theo exit, ada enter, theo enter",
        ),
        ("In sneaks BORIS.", "boris enter"),
        ("Ada\nsits.", "ada sit chair"),
    ],
)
def test_action_becomes_moves(action, expected):
    play = play_of(OPENING + action)
    assert (", ".join(moves(play)), unclear(play)) == (expected, [])


@pytest.mark.parametrize(
    "action",
    [
        "Ada doesn't sit.",
        "Ada's coat drips.",
        "Theo is a tall man.",
        "THEO, thirties, tall and thin, dressed in black.",
        "The train leaves.",
        'A sign says "Ada exits".',
    ],
)
def test_description_makes_no_move_and_is_listed_apart(action):
    play = play_of(OPENING + action)
    assert (moves(play), unclear(play), play.description[-1].text) == ([], [], action)


@pytest.mark.parametrize(
    "action",
    [
        "Ada juggles",
        "They juggle",
        "Ada walked off",
        "Ada enters",
        "Ada tries to sit",
        "Theo enters the code",
        "Theo runs a hand through his hair",
        "Ada picks up speed",
        "The waiter enters",
        "Ada slips off her coat",
        "Ada drifts off to sleep",
        "Ada goes into her bag",
        "Ada runs into Theo",
        "Theo holds his ground",
    ],
)
def test_a_direction_that_cannot_be_followed_is_listed_with_its_line(action):
    play = play_of(f"{OPENING}{action}.")
    assert (moves(play), unclear(play)) == ([], [(11, action)])


@pytest.mark.parametrize("subject", ["Ada, a young thief,", "Ada (30s)"])
@pytest.mark.parametrize("verb", ["juggles", "oozes in", "walked off", "crept away"])
def test_an_introduction_does_not_hide_an_unknown_move(subject, verb):
    assert unclear(play_of(f"{OPENING}{subject} {verb}.")) == [(11, verb)]


@pytest.mark.parametrize("name", ["Ada", "ada", "Ada (softly)", "Ada:"])
def test_a_name_in_small_letters_is_taken_for_a_lost_speech(name):
    (remark,) = play_of(f"{OPENING}{name}\nIt was worth a try.").not_understood
    assert (remark.line, remark.text) == (11, name) and "in capitals" in remark.why


@pytest.mark.parametrize("entrance", ["bursts in, carrying", "enters holding"])
@pytest.mark.parametrize("prop", ["lantern", "sextant"])
def test_a_prop_that_is_carried_in_needs_no_list(entrance, prop):
    play = play_of(f"{OPENING}BORIS {entrance} a {prop}. Boris gives the {prop} to Ada.")
    assert (play.scenes[0].holding, unclear(play)) == ({"boris": (prop,)}, [])
    assert moves(play) == ["boris enter", f"boris give {prop} ada"]


def test_a_line_can_be_said_without_looking_up():
    *_, speech = play_of(f"{OPENING}THEO\n(without looking up)\nLate.").speeches()
    assert [move.verb for move in speech.moves] == ["look_away"]


def test_a_pronoun_that_fits_two_is_not_guessed():
    play = play_of("ADA\nA.\n\nMEI\nB.\n\nShe nods.\n\nTHEO\nC.\n\nShe sits.")
    assert (moves(play), unclear(play)) == (["mei gesture nod"], [(12, "She sits")])


def test_the_opening_says_how_actors_are_found():
    text = "Ada sits on the sofa, holding a book. Mei stands there. Theo enters with a cup."
    (scene,) = play_of(text).scenes
    assert (scene.present, scene.seated) == (("ada", "mei"), {"ada": "sofa"})
    assert scene.holding == {"ada": ("book",), "theo": ("cup",)}


def test_one_who_first_stands_up_was_sitting():
    play = play_of(OPENING + "Ada stands. Ada gets up.")
    assert (play.scenes[0].seated, moves(play)) == ({"ada": "chair"}, ["ada stand"])
    assert unclear(play) == [(11, "Ada gets up")]


def test_headings_set_the_story_and_what_they_leave_out_carries_over():
    headings = ["EXT. PIER - DAWN", ".LATER [[theme: heist]]", "INT. BOAT--NIGHT"]
    play = play_of("".join(f"{heading}\n\nADA\nHi.\n\n" for heading in headings))
    assert [(s.story.theme, s.story.time, s.story.place) for s in play.scenes] == [
        ("action", "morning", "outdoors"),
        ("heist", "morning", "outdoors"),
        ("heist", "night", "indoors"),
    ]


VERBS = [verb for phrases in word_lists("verbs")["moves"].values() for verb in listed(phrases)]


def random_action(chance):
    subjects = ["Ada", "Theo", "Mei", "She", "He", "They", "Ada and Theo"]
    objects = [
        "",
        "it",
        "her",
        "Theo",
        "the cup",
        "a book",
        "his phone",
        "the sofa",
        "the table",
        "the window",
    ]
    verb = chance.choice([*VERBS, *["enter", "exit", "sit", "hand", "put", "take"] * 12])
    verb = verb.replace("*", chance.choice(objects))
    rest = (
        f"{chance.choice(objects)} {chance.choice(['', 'to', 'on', 'at', 'with'])} {chance.choice(objects)}"
    )
    action = f"{chance.choice(subjects)} {verb} {rest if chance.random() < 0.7 else ''}"
    return (
        f"{chance.choice(['ADA', 'THEO'])}\n({verb} {rest})\nSo." if chance.random() < 0.2 else f"{action}."
    )


def test_whatever_is_written_the_moves_are_possible():
    chance = random.Random(2)
    for _ in range(30):
        text = "\n\n".join(random_action(chance) for _ in range(25))
        (scene,) = play_of(text).scenes
        on, things = set(scene.present), {piece.name for piece in scene.set}
        hands = {who: set(props) for who, props in scene.holding.items()}
        for beat in scene.beats:
            assert not isinstance(beat, Speech) or beat.speaker in on, text
            for move in beat.moves if isinstance(beat, Speech) else [beat]:
                assert move.verb == "pause" or (move.who in on) != (move.verb == "enter"), (move, text)
                assert move.verb in ("mask", "feel") or {move.target, move.prop} <= on | things | {""}, (
                    move,
                    text,
                )
                on ^= {move.who} if move.verb in ("enter", "exit") else set()
                own = hands.setdefault(move.who, set())
                if move.verb in ("put", "give", "drink", "eat"):
                    assert move.prop in own, (move, text)
                own -= {move.prop} if move.verb in ("put", "give") else own if move.verb == "exit" else set()
                if move.verb in ("take", "give"):
                    hands.setdefault(move.target or move.who, set()).add(move.prop)
                assert all(len(props) <= 2 for props in hands.values()), (move, text)
