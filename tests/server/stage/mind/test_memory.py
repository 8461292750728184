import msgspec
import pytest

from affect.mind import memory
from tests.acting import cue, piece
from tests.minds import after, event, felt, trio

AWARE = cue("autonomy", level=0.05)  # it notices, and has no goals


def memories(stage):
    return stage.describe("ada")["memories"]


def pass_time(stage, seconds):
    stage.acted_ticks += seconds * stage.rate


def test_repetition_strengthens_and_like_moments_cluster():
    stage, strengths = trio(), []
    for slight in ("scoff", "scoff", "mock"):
        after(stage, cue("calm"), event(slight, by="theo", to="ada", strength=0.8))
        [cluster] = memories(stage)
        strengths.append(cluster["strength"])
    assert cluster["count"] == 3
    assert strengths[0] < strengths[1] < strengths[2] <= 1
    after(stage, event("help", by="theo", to="ada"), event("mock", by="mei", to="ada"))
    assert len(memories(stage)) == 3


def test_a_memory_fades_unless_the_moment_mattered():
    stage = trio()
    after(stage, event("scoff", by="theo", to="ada"), event("rescue", by="mei", to="ada"))
    before = [m["strength"] for m in memories(stage)]
    pass_time(stage, 600)
    assert [m["strength"] for m in memories(stage)] == pytest.approx([before[0] / 2, before[1]])
    pass_time(stage, 36_000)
    after(stage, event("gain", to="ada", topic="coin"))
    assert [m["emotion"] for m in memories(stage)] == ["gratitude", "joy"]


def test_meeting_someone_again_brings_the_feeling_back():
    stage = trio(AWARE, cue("look", target=[1, 0.6], steady=True))
    after(stage, event("hit", by="theo", to="ada"), seconds=2)
    after(stage, cue("exit", "theo"), cue("calm"), seconds=2)
    pass_time(stage, 120)
    after(stage, seconds=2)
    assert felt(stage) == {}
    after(stage, cue("enter", "theo", position=[2, 0.5]), seconds=2)
    assert felt(stage)["anger"] > 0.3
    assert stage.why("ada", "anger")[-1] == "Seeing Theo again reminds Ada of a moment at 0 s: Theo hits Ada."


def test_coming_back_to_a_place_brings_the_feeling_back():
    stage = trio(AWARE)
    after(stage, event("injury", to="ada"), seconds=2)
    after(stage, cue("cut", position=[20, 0]), cue("calm"), seconds=2)
    after(stage, cue("cut", position=[-9, 0]), seconds=2)
    assert felt(stage) == {}
    after(stage, cue("cut", position=[0.5, 0]), seconds=2)
    assert felt(stage)["distress"] > 0.2


def test_a_mind_is_bounded_and_keeps_what_mattered_most():
    stage, sizes = trio(AWARE), []
    after(stage, event("rescue", by="mei", to="ada"))
    for n in range(120):
        strangers = [f"stranger {n} {i}" for i in range(3)]
        news = [event("scoff", by=who, to="ada", position=[0, 0]) for who in strangers]
        after(stage, *news, event("win", to="ada", topic=f"race {n}", likelihood=0.5), seconds=0.5)
        sizes.append(len(msgspec.json.encode(stage.world.actors["ada"].mind)))
    assert len(memories(stage)) == memory.MAX_EPISODES
    assert "Mei saves Ada" in [m["text"] for m in memories(stage)]
    assert sizes[-1] < 1.1 * sizes[60]


def test_an_unfamiliar_thing_is_taken_for_the_nearest_kind():
    stage = trio(
        AWARE,
        *(
            piece("prop", name, position=[1 + n / 4, 0.6], shape="box")
            for n, name in enumerate(("durian", "orb", "flask"))
        ),
        piece("nature", "durian", features=["grown", "food", "large", "spiky"]),
        piece("nature", "orb", features=["made", "alien", "food", "small"]),
        piece("nature", "flask", features=["made", "vessel", "closed", "steel"]),
    )
    after(stage, seconds=1)
    knows = stage.describe("ada")["knows"]
    assert (knows["durian"], knows["orb"], knows["flask"]) == ("snack", None, "bottle")


def test_a_stench_is_smelt_only_nearby():
    stage = trio(AWARE, cue("autonomy", "theo", level=0.05), cue("cut", "theo", position=[6, 0], facing=-90))
    after(stage, piece("prop", "rubbish", position=[0.9, 0.5], shape="box"), seconds=1.5)
    assert felt(stage, "ada")["disgust"] > 0.3
    assert "rubbish" in stage.describe("theo")["knows"]
    assert "disgust" not in felt(stage, "theo")
