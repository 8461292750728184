"""Saves that users hold must open in every later version."""

import json
import re
import zipfile

import msgspec
import pytest
from msgspec import inspect

from affect.mind.state import Mind
from affect.state import AFFECT
from server import cues
from server.saves import contents, save_file
from server.saves.format import SavedAffect, SavedMind, SavedPerformance
from server.screenplay.directing.performance import Performance
from server.stage.stage import Stage
from tests.fixtures.save_fields import LIST, stored_before, stored_now
from tests.server.saves.saving import opened
from tests.server.screenplay.directing.rehearsing import Run

MID_PLAY = LIST.with_name("version_1_mid_play.save")
# A saved performance is between beats, where these are empty.
UNSAVED = {Performance: {"turns", "running_moves", "events"}}
SCRIPT = """[[Kofi hates Theo.]]

INT. KITCHEN - DAY

ADA sits at the table. THEO and KOFI stand nearby.

KOFI
(to Theo)
You fool. [[insult]]

EXT. YARD - DAY

ADA and THEO stand together.

ADA
He meant it.

THEO
(sadly)
I know.

INT. HALL - DAY

KOFI and THEO stand together.

KOFI
Still here?
"""


def write_mid_play(path):
    """How the fixture was made, while Kofi was in the wings. It must never be made again."""
    run = Run(SCRIPT).until("speech.started", id="script.3")
    packed = save_file.pack(run.stage)
    contents = json.loads(packed.contents) | {"build": "an earlier one"}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(save_file.CONTENTS, json.dumps(contents))


def test_a_version_1_save_in_mid_screenplay_plays_on_to_the_end():
    stage, exact = opened(MID_PLAY)
    assert not exact
    assert set(stage.world.actors) == {"ada", "theo"}
    kept = stage.director.performance.roles["kofi"].offstage
    assert "theo" in {about.target for about in kept.abouts.values()}
    assert tuple(kept.affect) == AFFECT.names
    (run := Run(SCRIPT)).stage = stage
    assert run.until().heard() == [("theo", "I know."), ("kofi", "Still here?")]
    kofi = stage.describe("kofi")
    assert kofi["liking"]["theo"] < -0.5
    assert any("insult" in memory["text"] for memory in kofi["memories"])


def twins(inner, saved):
    """Each struct within one type, with the format's struct in the same place within the other."""
    if isinstance(inner, inspect.StructType) and inner.cls is not saved.cls:
        yield inner, saved
        stored = {field.name: field.type for field in saved.fields}
        for field in inner.fields:
            if field.name in stored:
                yield from twins(field.type, stored[field.name])
    for name in ("item_type", "value_type"):
        if hasattr(inner, name) and hasattr(saved, name):
            yield from twins(getattr(inner, name), getattr(saved, name))
    if isinstance(inner, inspect.UnionType):
        for pair in zip(inner.types, saved.types, strict=True):
            yield from twins(*pair)


TWINS = {
    inner.cls: (inner, saved)
    for types in ((Mind, SavedMind), (Performance, SavedPerformance))
    for inner, saved in twins(*map(inspect.type_info, types))
}


@pytest.mark.parametrize("kind", TWINS)
def test_the_format_stores_every_inner_field(kind):
    inner, saved = ({field.name: field.default for field in it.fields} for it in TWINS[kind])
    assert inner.keys() - UNSAVED.get(kind, set()) == saved.keys(), (
        "Make the same change in server/saves/format.py, or list the field in UNSAVED."
    )
    if kind.__struct_config__.omit_defaults:
        assert inner == saved, "A default that is left out would be saved as the format's. Stop omitting it."


def test_the_format_stores_the_whole_affect_record():
    assert set(AFFECT.names) == set(SavedAffect.__struct_fields__)


def test_a_renamed_field_keeps_its_stored_name(monkeypatch):
    class RenamedMind(msgspec.Struct):
        autonomy: float = msgspec.field(default=0.0, name="old_name")

    stage = Stage()
    stage.take([cues.Enter("ada"), cues.Autonomy("ada", 0.5)])
    monkeypatch.setattr(contents, "SavedMind", RenamedMind)
    saved = contents.contents_of(stage)
    assert msgspec.json.encode(saved.minds) == b'{"ada":{"old_name":0.5}}'
    assert contents.rebuild(saved).describe("ada")["autonomy"] == 0.5


def test_nothing_that_saves_store_is_renamed_moved_or_removed():
    gone = sorted(stored_before() - stored_now()[0])
    assert not gone, (
        f"Users' saves hold {', '.join(gone)}, which this version would lose or refuse. Keep the stored "
        f"name, as with msgspec.field(name=...). If only a class was renamed, rename it in {LIST.name}."
    )


def test_what_saves_newly_store_has_a_default_and_is_listed():
    (now, required), before = stored_now(), stored_before()
    owners = {_owner(line) for line in before}
    lacking = sorted(line for line in required - before if _owner(line) in owners)
    assert not lacking, f"Users' saves do not hold {', '.join(lacking)}. Give each a default."
    assert now <= before, "Saves store more than is listed. Run: uv run python -m tests.fixtures.save_fields"


def _owner(line):
    return re.match(r"\w+", line)[0]
