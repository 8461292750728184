import re

import msgspec
import pytest

from common.errors import UserError
from server.library.catalogue import built_in_library
from server.screenplay.notes import shorthand
from server.screenplay.notes.change import settings_of
from server.screenplay.notes.shorthand import read_note
from tests.server.screenplay.notes.plays import play_of

ADAS_LINE = settings_of(play_of(), built_in_library())[0]


def understood(text):
    return msgspec.to_builtins(read_note(text, ADAS_LINE))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Bigger!", {"size": 1.5}),
        ("a little smaller, please", {"size": 0.742}),
        ("much slower", {"pace": 0.684}),
        ("slow down a bit", {"pace": 0.894}),
        ("wait 2.5s", {"wait": 2.5}),
        ("wait 1,5 seconds", {"wait": 1.5}),
        ("Wait for half a second.", {"wait": 0.5}),
        ("don\u2019t look at him", {"look": "away"}),
        ("look at the door", {"look": "door"}),
        ("look at him", {"look": "theo"}),
        ("You know he's lying", {"knows": "lie", "by": "theo"}),
        ("you know Old Zoë is lying", {"knows": "lie", "by": "old_zoe"}),
        ("say it to Old Zoë", {"to": "old_zoe"}),
        ("to Theo", {"to": "theo"}),
        ("more menacing", {"feeling": "hate", "intensity": 0.9}),
        ("nervously", {"feeling": "fear"}),
        ("hide it", {"hide": True}),
        ("hide your anger", {"hide": "anger"}),
        ("hide it behind a smile", {"hide": True, "behind": "joy"}),
        ("let it show", {"hide": False}),
        ("angrier", {"feeling": "anger"}),
        ("very sad", {"feeling": "distress", "intensity": 0.962}),
        ("you're afraid", {"feeling": "fear"}),
        ("shake your head", {"gesture": "shake_head"}),
        ("shrugs", {"gesture": "shrug"}),
        ("sit down", {"move": "sit", "target": "sofa"}),
        ("THEO: look away", {"actor": "theo", "look": "away"}),
        ("look away, Theo", {"actor": "theo", "look": "away"}),
        ("old zoe nods", {"actor": "old_zoe", "gesture": "nod"}),
        ("Theo, you know she is lying", {"actor": "theo", "knows": "lie", "by": "ada"}),
    ],
)
def test_a_phrase_becomes_fields(text, fields):
    assert understood(text) == [{"actor": "ada", **fields}]


def test_a_name_directs_the_clauses_after_it():
    assert understood("bigger; Theo, smaller and look away") == [
        {"actor": "ada", "size": 1.5},
        {"actor": "theo", "size": 0.55},
        {"actor": "theo", "look": "away"},
    ]


def test_every_phrase_in_the_table_means_what_its_own_entry_says():
    fillers = {"feeling": "fear", "gesture": "shrug", "who": "theo", "place": "sofa", "seconds": "3"}
    for phrase in shorthand._phrases():
        (change,) = understood(phrase.written.format(**fillers))
        meant = {field: value for field, value in phrase.fields.items() if str(value)[0] not in "{$"}
        assert change.items() >= meant.items() and change.keys() >= phrase.fields.keys(), phrase.written


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("biger", 'Did you mean "bigger"'),
        ("bigger and look at the dor", '"look at door"'),
        ("not bigger", "is not understood"),
        ("do a backflip", "Notes are such as"),
        ("Teo: smaller", '"Teo" is not understood. Did you mean "theo"'),
        ("Theo: slower", "Only the speaker"),
        ("Theo: to Old Zoë", "Only the speaker"),
        ("say it to Ada", "Name someone else"),
        ("wait 900", "at most 30 seconds"),
        ("wait -2", "is not understood"),
        ("Theo", "asks for nothing"),
        ("bigger " * 100, "at most 500"),
    ],
)
def test_what_is_not_understood_is_refused_with_advice(text, advice):
    with pytest.raises(UserError, match=re.escape(advice)):
        understood(text)
