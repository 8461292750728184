"""Wherever a show or a library can name a clip, or a gesture that is one."""

import tomllib
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from common.errors import UserError
from server.base.progress import showing_progress
from server.cli.app import app
from server.clips.finding import MANY_FILES
from server.clips.registry import admit
from server.cues.parsing import parse_cues
from server.screenplay.perform import perform_play
from server.screenplay.production import open_production
from server.shows.perform import OVERRUN_S, perform
from server.shows.reloading import revise
from server.shows.show import check_show, read_show
from server.shows.writing import write_show
from server.stage.rebuilding import clips_that_stay, cues_that_rebuild
from server.stage.stage import Stage
from server.takes.frames import TakeFrames
from server.takes.reader import TakeReader
from tests.acting import Performance, cue, piece, run
from tests.clip_files import saved
from tests.raised_arm import clip_file, raised_s, raising

WIPE = '[clip.wipe]\nfile = "moves/wipe.bvh"\n'
SCRIPT = "INT. KITCHEN - DAY\n\nADA stands by a table.{}\n\nADA\nThere.\n\nADA\nThat is better now.\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    clip_file(folder / "moves/wipe.bvh")
    return folder


def show_in(folder, text="", library=""):
    (folder / "own.toml").write_text(library, encoding="utf-8")
    (folder / "show.toml").write_text(f'library = ["own.toml"]\n{text}', encoding="utf-8")
    check_show(show := read_show(folder / "show.toml"))
    return show


def stage_of(show, *cues):
    stage = Stage(library=show.library)
    stage.take([*show.cues, *parse_cues(list(cues))])
    return stage


def acted(stage, seconds):
    return Performance(run(stage, seconds), "ada")


def ada_in(take_path):
    with TakeReader(take_path) as take:
        frames = TakeFrames(take)
        return Performance([frames.picture(tick) for tick in range(take.ticks)], "ada")


def offbook(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("library", "given"),
    [
        ("", cue("clip", name="Wipe")),
        ("", cue("gesture", name="wipe")),
        ("", cue("say", text="Let me [wipe] just get that.")),
        ("", cue("say", text="There. [wipes]")),
        ('words = ["spotless"]', cue("say", text="Now all of this is *spotless*, and I mean *spotless*.")),
        ('[routine.tidy]\nsteps = [{cue = "gesture", name = "wipe"}]', cue("routine", name="tidy")),
        ('[routine.tidy]\nsteps = [{cue = "clip", name = "wipe"}]', cue("routine", name="tidy")),
        (
            '[routine.tidy]\nsteps = [{choose = [{cue = "clip", File = "moves/wipe.bvh", end = 1.2}]}]',
            cue("routine", name="tidy"),
        ),
    ],
)
def test_a_cue_plays_a_librarys_clip(folder, library, given):
    ada = acted(stage_of(show_in(folder, "[cast.ada]", WIPE + library), given), 5)
    assert raised_s(ada) + raised_s(ada, "left") > 0.3
    assert ada.outcomes(given["cue"]) == ["done"]


@pytest.mark.parametrize("habit", ['idle = "wipe"', 'quirks = [{gesture = "wipe", every_s = 2}]'])
def test_a_style_plays_a_clip_that_the_show_lists(folder, habit):
    show = show_in(folder, 'clips = ["moves"]\ncast.ada.style = "tidy"', f"[style.tidy]\n{habit}")
    assert raised_s(acted(stage_of(show), 12)) > 1


@pytest.mark.parametrize("source", ['name = "wipe"', 'file = "moves/wipe.bvh"'])
def test_a_thing_offers_a_clip_as_its_activity(folder, source):
    library = f"""{WIPE}
        [kind.counter]
        offers = {{ clean = 1 }}
        [goal.clean]
        text = "clean {{target}}"
        target = "thing"
        wish = {{ always = 2 }}
        plan = [{{cue = "walk", to = "$target"}}, {{cue = "clip", {source}, loop = true, seconds = 4}}]
        during = "clip"
        effects = {{ thirst = 0.1 }}
    """
    stage = stage_of(
        show_in(folder, "obstacles.bar.position = [0, 2]\n[cast.ada]", library),
        piece("nature", "bar", kind="counter"),
        cue("autonomy", level=1),
    )
    thirst = stage.describe("ada")["needs"]["thirst"]
    assert raised_s(acted(stage, 12)) > 1.5
    assert stage.describe("ada")["needs"]["thirst"] > thirst + 0.2


@pytest.mark.parametrize(
    ("action", "notes", "plays"),
    [
        ("", "", False),
        (" She wipes the table.", "", True),
        ("", '[[note]]\nwords = "There."\ntext = "wipe"', True),
    ],
)
def test_a_screenplay_or_a_note_plays_a_clip(folder, tmp_path, action, notes, plays):
    show_in(folder, 'clips = "moves"')
    script = saved(tmp_path / "scene.fountain", SCRIPT.format(action))
    saved(tmp_path / "scene.notes.toml", notes)
    production = open_production(script, folder / "show.toml")
    production.put_on(stage := Stage(library=production.show.library))
    failures = perform_play(stage, production.screenplay, None, tmp_path / "a.take", lambda _: None)
    assert (failures, production.remarks()) == ([], [])
    assert (raised_s(ada_in(tmp_path / "a.take")) > 0.3) == plays


def test_folders_and_packs_name_their_clips(tmp_path):
    clip_file(tmp_path / "moves/Big Wave.BVH")
    for other in ("._Big Wave.bvh", "notes.txt", "old.take"):
        saved(tmp_path / "moves" / other, "not a clip")
    kept = admit("bow.bvh", raising("left").bvh().encode())
    saved(tmp_path / "moves" / kept.id, kept.data)
    saved(tmp_path / "pack.glb", raising().gltf("Armature|Hail", "Salute"))
    library = show_in(tmp_path, 'clips = ["moves"]', 'clips = ["pack.glb"]').library
    assert sorted(library.clip) == ["big_wave", "bow", "hail", "salute"]
    assert all(library.gesture[name].clip for name in library.clip)


@pytest.mark.parametrize(
    ("show", "library", "words"),
    [
        ('clips = ["nowhere"]', "", r"show.toml, line 2: There is no file or folder .*nowhere"),
        ('clips = ["empty"]', "", "show.toml, line 2: The folder .* has no clips"),
        ('clips = ["twice"]', "", 'both have a clip "a_b"'),
        ("clips = [3]", "", "show.toml, line 2"),
        ("", "clips = 3", 'own.toml, line 1: "clips" is a list'),
        ("", '\n[clip.x]\nfile = "own.toml"', "own.toml, line 3, clip.x: .*cannot be imported"),
        ("", '[routine.x]\nsteps = [{cue = "clip", file = "gone.bvh"}]', "routine.x: Cannot read .*gone.bvh"),
        ("", '[routine.x]\nsteps = [{cue = "clip", name = "gone"}]', 'routine.x: .*no clip "gone"'),
        ("", '[style.x]\nidle = "wave"', 'style.x: .*no clip "wave"'),
    ],
)
def test_a_mistake_is_told_with_its_place(tmp_path, show, library, words):
    (tmp_path / "empty").mkdir()
    if "twice" in show:
        clip_file(tmp_path / "twice/a b.bvh")
        clip_file(tmp_path / "twice/a_b.bvh", "left")
    with pytest.raises(UserError, match=words):
        show_in(tmp_path, show, library)


def test_a_large_folder_shows_its_progress_once(tmp_path):
    text = raising(seconds=0.1).bvh()
    for number in range(MANY_FILES):
        saved(tmp_path / f"move_{number}.bvh", text)
    told = []

    @contextmanager
    def bar(label):
        yield lambda share: told.append((label, share))

    with showing_progress(bar):
        for _ in range(2):
            show_in(tmp_path, 'clips = ["."]')
    assert told == [(f"Importing the clips in {tmp_path.name}", n / MANY_FILES) for n in range(MANY_FILES)]


def test_a_loop_takes_up_an_edit_of_its_file(tmp_path):
    clip_file(tmp_path / "moves/wipe.bvh")
    old = show_in(tmp_path, "[cast.ada]", WIPE + "loop = true")
    run(stage := stage_of(old, cue("clip", name="wipe")), 2)
    clip_file(tmp_path / "moves/wipe.bvh", "left", 1.4)
    revise(stage, old, read_show(tmp_path / "show.toml"))
    run(stage, 1)
    ada = acted(stage, 3)
    assert raised_s(ada) == 0 and raised_s(ada, "left") > 1 and not ada.outcomes("clip")


def test_a_written_show_goes_on_with_its_loops(folder):
    own = '{cue = "clip", actor = "ada", file = "moves/wipe.bvh", end = 1.4, loop = true}'
    show = show_in(
        folder, f'clips = ["moves"]\ncues = [{own}]\ncast = {{ada = {{}}, mei = {{}}, theo = {{}}}}'
    )
    sent = admit("sent.bvh", raising("left").bvh().encode())
    stage = stage_of(show, cue("clip", "mei", file=sent.id, hold=True), cue("clip", "theo", name="wipe"))
    run(stage, 0.2)
    text = write_show(cues_that_rebuild(stage.world) + clips_that_stay(stage.world), 0, [], show)
    written = tomllib.loads(text)
    played = {it["actor"]: (it["file"], it.get("end")) for it in written["cues"] if it["cue"] == "clip"}
    assert played == {"ada": ("moves/wipe.bvh", 1.4), "mei": (f"uploaded/{sent.id}", None)}
    again = read_show(saved(folder / "written.toml", text))
    assert again.library == show.library and again.cues[-2:] == clips_that_stay(stage.world)


def test_an_offline_performance_of_a_loop_ends(folder, tmp_path):
    stage = Stage(rate=5, library=show_in(folder, "", WIPE).library)
    stage.take(parse_cues([cue("enter"), cue("clip", name="wipe", loop=True)]))
    assert perform(stage, None, tmp_path / "loop.take", lambda _: None) == []
    assert OVERRUN_S < stage.time < OVERRUN_S + 10


@pytest.mark.parametrize("naming", ['clips = ["ada.bvh"]', '[clip.own]\nfile = "ada.bvh"'])
def test_no_command_writes_over_a_clip_that_it_reads(tmp_path, naming):
    before = clip_file(tmp_path / "ada.bvh").read_bytes()
    show_in(tmp_path, "[cast.ada]", naming)
    with pytest.raises(UserError, match="is being read"):
        offbook("perform", tmp_path / "show.toml", "-o", tmp_path / "ada.bvh", "--overwrite")
    assert (tmp_path / "ada.bvh").read_bytes() == before


@pytest.mark.slow
def test_a_take_with_clips_is_described_trimmed_and_retaken(folder, tmp_path):
    given = '{cue = "clip", actor = "ada", file = "moves/wipe.bvh", mirror = true, at = 0.2}'
    show_in(folder, f'clips = ["moves"]\ncues = [{given}]\n[cast.ada]')
    script = saved(folder / "scene.fountain", SCRIPT.format("").replace("That is", "[wipe] That is"))
    first, short, second = (tmp_path / f"{name}.take" for name in ("first", "short", "second"))
    offbook("perform", script, "--show", folder / "show.toml", "-o", first)
    assert "ada" in offbook("info", first).output.lower()
    offbook("trim", first, "--start", 0.8, "-o", short)
    offbook("retake", script, 2, "--take", first, "-o", second)
    for take in (first, short, second):
        assert min(raised_s(ada_in(take), side) for side in ("left", "right")) > 0.2
