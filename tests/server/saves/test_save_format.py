"""Saves that users hold must open in every later version."""

import json
import re
import zipfile

from server.saves import save_file
from tests.fixtures.save_fields import LIST, stored_before, stored_now
from tests.server.saves.saving import opened
from tests.server.screenplay.directing.rehearsing import Run

MID_PLAY = LIST.with_name("version_1_mid_play.save")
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
    (run := Run(SCRIPT)).stage = stage
    assert run.until().heard() == [("theo", "I know."), ("kofi", "Still here?")]
    kofi = stage.describe("kofi")
    assert kofi["liking"]["theo"] < -0.5
    assert any("insult" in memory["text"] for memory in kofi["memories"])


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
