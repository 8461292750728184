import random

import pytest

from common.errors import UserError
from server.screenplay.notes.anchors import Anchor, anchor_of, find
from tests.server.screenplay.notes.plays import QUARREL, play_of

NEW = "old_zoe: Is anyone at home?"


def speeches(lines):
    return list(play_of(lines).speeches())


def found_again(number, edited, original=QUARREL):
    try:
        return find(anchor_of(number - 1, speeches(original)), speeches(edited)) + 1
    except UserError:
        return None


def with_line(number, *lines):
    return [*QUARREL[: number - 1], *lines, *QUARREL[number:]]


@pytest.mark.parametrize(
    ("number", "edited", "expected"),
    [
        (5, [NEW, NEW, *QUARREL], 7),
        (5, ["ada: No.", *QUARREL], 6),
        (5, with_line(5, NEW, "ada: No.", NEW), 6),
        (5, with_line(3), 4),
        (3, with_line(3), None),
        (5, with_line(5), None),
        (5, with_line(5, "ada: No, no."), 5),
        (5, with_line(5, "ada: Yes."), None),
        (6, with_line(6, "theo: Then your phone must have been off, since I did!"), 6),
        (6, with_line(6, NEW, "theo: Then your phone must have been off, since I did!"), 7),
        (6, with_line(6, "theo: Let us talk about something else."), None),
        (6, [QUARREL[5], *with_line(6)], 1),
        (7, with_line(7), None),
        (7, [*QUARREL[:6], *QUARREL[8:]], None),
        (9, with_line(9), None),
        (2, [line.replace("theo:", "tom:") for line in QUARREL], 2),
        (2, with_line(2, QUARREL[1].replace("theo:", "ada:")), None),
    ],
)
def test_a_note_follows_its_own_line_or_none(number, edited, expected):
    assert found_again(number, edited) == expected


def test_in_a_refrain_a_note_keeps_its_turn_and_is_not_handed_on():
    refrain = ["ada: Yes.", "theo: No."] * 6
    assert [found_again(n, [NEW, *refrain], refrain) for n in range(1, 13)] == list(range(2, 14))
    assert found_again(7, refrain[2:], refrain) is None


def test_a_quotation_is_enough_if_only_one_line_has_it():
    assert find(Anchor(words="the train"), speeches(QUARREL)) == 1
    assert find(Anchor(words="no", number=5), speeches(QUARREL)) == 4
    with pytest.raises(UserError, match="could be number 3 or 5"):
        find(Anchor(words="no"), speeches(QUARREL))


def test_after_random_edits_no_note_is_on_a_wrong_line_and_few_are_lost():
    dice, words = (
        random.Random(1),
        ["rain", "door", "never", "letter", "sister", "money", "sea", "glass", "late", "winter", "key"],
    )

    def any_line(curt=0.2):
        said = dice.choice(["Yes.", "No."]) if dice.random() < curt else " ".join(dice.choices(words, k=6))
        return f"{dice.choice(['ada', 'theo'])}: {said}"

    kept = lost = 0
    for _ in range(25):
        original = [any_line() for _ in range(30)]
        edited = list(enumerate(original, 1))
        for _ in range(3):
            edited.insert(dice.randrange(len(edited)), (None, any_line(curt=0)))
            del edited[dice.randrange(len(edited))]
        before, after = speeches(original), speeches([line for _, line in edited])
        for index in range(len(original)):
            survives = any(number == index + 1 for number, _ in edited)
            try:
                assert edited[find(anchor_of(index, before), after)][0] == index + 1
                kept += 1
            except UserError:
                lost += survives
    assert lost < 0.03 * kept
