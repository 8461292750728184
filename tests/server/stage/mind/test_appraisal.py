import pytest

from affect.emotions import EMOTIONS
from common.errors import UserError
from tests.acting import cue, held, piece
from tests.minds import after, event, felt, strongest, trio

# Even liking is earned through events.
KIND = [event("help", by="theo", to="ada")] * 4
CRUEL = [event("cheat", by="theo", to="ada")] * 4
MAY_WIN, MAY_BE_HURT = event("win", to="ada", likelihood=0.6), event("injury", to="ada", likelihood=0.6)

# The conditions are those of Ortony, Clore and Collins: the past, then the event, then the target.
OCC = {
    "joy": ([], event("win", to="ada"), ""),
    "distress": ([], event("lose", to="ada"), ""),
    "happy_for": (KIND, event("win", to="theo"), "theo"),
    "pity": (KIND, event("lose", to="theo"), "theo"),
    "resentment": (CRUEL, event("win", to="theo"), "theo"),
    "gloating": (CRUEL, event("lose", to="theo"), "theo"),
    "hope": ([], MAY_WIN, ""),
    "fear": ([], MAY_BE_HURT, ""),
    "satisfaction": ([MAY_WIN], event("win", to="ada"), ""),
    "disappointment": ([MAY_WIN], event("win", to="ada", likelihood=0), ""),
    "fears_confirmed": ([MAY_BE_HURT], event("injury", to="ada"), ""),
    "relief": ([MAY_BE_HURT], event("safe", to="ada"), ""),
    "pride": ([], event("excel", by="ada"), ""),
    "shame": ([], event("blunder", by="ada"), ""),
    "admiration": ([], event("excel", by="theo"), "theo"),
    "reproach": ([], event("blunder", by="theo"), "theo"),
    "gratification": ([], event("rescue", by="ada", to="ada"), ""),
    "remorse": (KIND, event("betray", by="ada", to="theo"), ""),
    "gratitude": ([], event("help", by="theo", to="ada"), "theo"),
    "anger": ([], event("steal", by="theo", to="ada", topic="mug"), "theo"),
    "love": (KIND, event("meet", to="ada", topic="theo"), "theo"),
    "hate": (CRUEL, event("meet", to="ada", topic="theo"), "theo"),
}


def test_the_table_is_all_22():
    assert list(OCC) == list(EMOTIONS[:22])


@pytest.mark.parametrize("emotion", OCC)
def test_events_alone_reach_each_emotion(emotion):
    past, happening, target = OCC[emotion]
    stage = trio()
    for earlier in past:
        after(stage, earlier)
    after(stage, cue("calm"), happening)
    assert strongest(stage) == (emotion, target)
    assert 0.2 < felt(stage)[emotion] <= 1


@pytest.mark.parametrize(
    "defeat",
    [event("lose", to="ada"), event("win", to="theo"), event("win", to="ada", likelihood=0)],
    ids=["losing", "a rival winning", "being ruled out"],
)
def test_hope_does_not_outlive_defeat(defeat):
    stage = trio()
    after(stage, MAY_WIN)
    after(stage, event("win", to="ada", likelihood=0.9))
    assert felt(stage)["hope"] > 0.6
    after(stage, defeat)
    assert "hope" not in felt(stage)
    assert felt(stage)["disappointment"] > 0.5


@pytest.mark.parametrize(("outcome", "emotion"), [("safe", "relief"), ("injury", "fears_confirmed")])
def test_fear_does_not_outlive_its_outcome(outcome, emotion):
    stage = trio()
    after(stage, event("danger", to="ada", topic="wolf"))
    after(stage, event(outcome, to="ada"))
    assert "fear" not in felt(stage)
    assert felt(stage)[emotion] > 0.5


def test_another_race_or_anothers_loss_leaves_a_hope_alone():
    stage = trio()
    after(stage, event("win", to="ada", topic="sprint", likelihood=0.5))
    after(stage, event("lose", to="ada", topic="chess"), event("lose", to="theo", topic="sprint"))
    assert "hope" in felt(stage)
    assert "disappointment" not in felt(stage)


@pytest.mark.parametrize(
    "blindness",
    [
        [cue("cut", "mei", position=[1, 4], facing=0)],
        [cue("cut", "mei", position=[1, 25], facing=180)],
        [
            cue("cut", "mei", position=[1, 4], facing=180),
            piece("obstacle", "wall", position=[1, 2.5], size=[5, 2.4, 0.2]),
        ],
        [cue("senses", "mei", sight=0)],
    ],
    ids=["facing away", "too far", "behind a wall", "blind"],
)
def test_someone_who_did_not_see_it_feels_nothing(blindness):
    stage = trio(*blindness)
    after(stage, seconds=1)
    theft = event("steal", by="theo", to="ada", topic="mug")
    after(stage, theft)
    assert "anger" in felt(stage, "ada")
    assert (felt(stage, "mei"), stage.describe("mei")["liking"], stage.describe("mei")["memories"]) == (
        {},
        {},
        [],
    )
    assert stage.why("mei", "reproach")[-1] == 'Mei did not witness the latest event, "steal".'
    after(stage, theft | {"witnesses": ["mei"]})
    assert strongest(stage, "mei") == ("reproach", "theo")
    assert "Mei was told" in stage.why("mei", "reproach")[-1]


def test_what_is_loud_is_heard_from_behind_but_not_by_the_deaf():
    stage = trio(cue("senses", "theo", hearing=0))
    after(stage, event("explosion", position=[0, -30]))
    assert felt(stage, "ada")["fear"] > 0.6
    assert felt(stage, "theo") == {}


def test_each_witness_takes_a_theft_in_their_own_way():
    stage = trio(
        piece("prop", "mug", position=[1, 0.6]),
        cue("enter", "kofi", position=[1, -1.2], facing=0),
        cue("like", "ada", target="mug", value=0.9),
        cue("standard", "mei", name="honesty", value=-0.7),
        cue("standard", "kofi", name="honesty", value=0),
    )
    after(stage, event("steal", by="player", topic="mug", text="the player stole the mug"))
    assert strongest(stage, "ada") == ("anger", "player")
    assert strongest(stage, "theo") == ("reproach", "player")
    assert strongest(stage, "mei") == ("admiration", "player")
    assert set(felt(stage, "kofi")) == {"surprise"}
    liking = [stage.describe(who)["liking"].get("player", 0) for who in ("ada", "theo", "kofi", "mei")]
    assert liking[0] < liking[1] < liking[2] == 0 < liking[3]
    assert stage.why("ada", "angry")[-1].endswith("Ada saw this: the player stole the mug.")


def test_motives_and_temperament_set_the_intensity():
    stage = trio(cue("motive", "theo", name="status", value=-1), cue("temperament", "mei", neuroticism=1))
    after(stage, event("lose"))
    theo, ada, mei = (felt(stage, who)["distress"] for who in ("theo", "ada", "mei"))
    assert theo + 0.1 < ada < mei - 0.1


def test_an_insult_hurts_from_a_friend_and_angers_from_a_rival_and_the_far_off_hear_nothing():
    feelings = {}
    for liking in (0.9, -0.9):
        stage = trio(
            cue("like", target="theo", value=liking), cue("cut", "mei", position=[1, 12], facing=180)
        )
        after(stage, cue("say", "theo", text="You fool.", to="ada", act="insult"), seconds=2.5)
        feelings[liking] = felt(stage)
        assert felt(stage, "mei") == {}
    friend, rival = feelings.values()
    assert friend["distress"] > friend["anger"]
    assert rival["reproach"] > 2 * friend["reproach"]
    assert "hate" in rival
    assert "love" not in friend


def test_a_held_feeling_outlasts_any_number_of_events():
    stage = trio(held("joy"))
    for n in range(12):
        after(stage, *(event("hit", by=f"thug {n} {i}", to="ada") for i in range(4)))
    assert felt(stage)["joy"] == pytest.approx(0.9)


def test_a_mind_with_no_autonomy_never_thinks_or_acts_unbidden():
    stage = trio(piece("obstacle", "machine", position=[0, 4], shape="machine"))
    needs = stage.describe("ada")["needs"]
    events = after(stage, event("explosion", position=[0, 1]), seconds=8)
    assert not [e for e in events if e["event"].startswith("goal")]
    assert stage.describe("ada")["position"] == pytest.approx([0, 0, 0], abs=0.05)
    assert stage.describe("ada")["needs"]["thirst"] == needs["thirst"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (event("steel"), 'Did you mean "steal".*"good" or "praise"'),
        (event("win", witnesses=["adda"]), 'Did you mean "ada"'),
        (cue("say", text="Oaf.", act="insulting"), 'Did you mean "insult"'),
        (cue("motive", name="curiousity", value=1), 'Did you mean "curiosity"'),
        (cue("need", name="thirsty", value=1), 'Did you mean "thirst"'),
        (cue("standard", name="honest", value=1), 'Did you mean "honesty"'),
        (cue("mask", emotion="angry", behind="anger"), "behind itself"),
        (cue("pursue", goal="dirnk"), 'Did you mean "drink"'),
        (piece("nature", "mug", kind="cup"), 'no .* "mug"'),
    ],
)
def test_mistakes_are_refused_with_the_nearest_name(bad, message):
    with pytest.raises(UserError, match=message):
        trio(bad)


def test_an_event_of_ones_own_needs_no_rule_and_its_text_stays_text():
    stage = trio()
    after(stage, event("Level Up", to="ada", good=0.7, text="{by} [x {to}] {0.__class__}"))
    assert strongest(stage) == ("joy", "")
    assert "{by} [x {to}] {0.__class__}" in stage.why("ada")[-1]
