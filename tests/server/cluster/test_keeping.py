"""What a stage keeps on the bus, sent and fetched in this process, against a real server."""

import asyncio
import os
import random
import tracemalloc
import zlib
from contextlib import closing

import msgspec
import pytest

from server.base.locks import locked
from server.base.written_hashes import file_sha256
from server.cluster.bus import BusError, connected, new_id
from server.cluster.stages import delivery, register
from server.cluster.stages.bundle import Bundle, BundledFile
from server.cluster.stages.checkpoints import Checkpoint, encode_checkpoint, fetch_checkpoint
from server.cluster.stages.inventory import Inventory, fetch_inventory
from server.cluster.stages.mirror import Mirror
from server.cluster.stages.origins import ScriptOrigin, remember_origin
from server.cues import Enter
from server.saves.save_file import open_save, pack
from server.stage.stage import Stage
from server.takes.folder import free_paths
from tests.server.cluster.clustering import local_cluster
from tests.server.cluster.test_bus import TERMS

pytestmark = pytest.mark.slow

NOTES = b'[[note]]\nwords = "Hello."\ntext = "smaller"\n'
HOLDER, LARGE_MB = "one", 160


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("keeping")) as cluster:
        yield cluster


@pytest.fixture
async def bus(cluster, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setattr(register, "OUT_OF_TOUCH_S", 0)
    async with connected(cluster.url) as bus:
        yield bus


@pytest.fixture
async def name(bus):
    """Of a stage that has a holder, but no process."""
    bundle = Bundle(BundledFile("play.fountain", b""), None, None, [])
    await register.enter(bus, name := new_id(), TERMS, msgspec.msgpack.encode(bundle))
    await register.amend(bus, name, "", holder=HOLDER)
    return name


async def record_of(bus, name):
    return (await register.look_up(bus, name)).record


async def mirror_in(folder, bus, name):
    record = await record_of(bus, name)
    return Mirror(name, record, folder, await fetch_inventory(bus, record))


async def send(folder, bus, name, **files):
    mirror = await mirror_in(folder, bus, name)
    await mirror.fetch(bus)
    for stem, content in files.items():
        (folder / f"{stem.replace('_', '-')}.take").write_bytes(content)
    await mirror.send(bus)
    return mirror


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def a_checkpoint():
    (stage := Stage()).take([Enter(actor="ada")])
    stage.step()
    packed = pack(stage)
    return Checkpoint(packed.contents, packed.exact, {}, [], NOTES, False, False)


async def test_a_take_on_its_way_keeps_its_name_and_is_not_taken_for_deleted(bus, name, tmp_path):
    await send(tmp_path / "a", bus, name, take_001=b"1", take_002=b"2")
    with closing(await mirror_in(tmp_path / "b", bus, name)) as stopped_early:
        assert next(free_paths(tmp_path / "b", None)).name == "take-003.take"
        await stopped_early.send(bus)
    assert contents(tmp_path / "b") == {}
    await mirror_in(tmp_path / "b", bus, name)  # which is killed
    await send(tmp_path / "b", bus, name)
    assert contents(tmp_path / "b") == contents(tmp_path / "a")


async def test_a_take_travels_only_once_it_is_whole_and_a_vanished_disk_deletes_none(bus, name, tmp_path):
    with locked(tmp_path / "a/open.take"):
        mirror = await send(tmp_path / "a", bus, name, open=b"half", done=b"whole")
    assert list((await fetch_inventory(bus, await record_of(bus, name))).files) == ["done.take"]
    (tmp_path / "a").rename(tmp_path / "unplugged")
    with pytest.raises(FileNotFoundError):
        await mirror.send(bus)
    await send(tmp_path / "b", bus, name)
    assert contents(tmp_path / "b") == {"done.take": b"whole"}


async def test_a_large_take_travels_in_little_memory_through_a_restart_of_nats(cluster, bus, name, tmp_path):
    (tmp_path / "a").mkdir()
    with (large := tmp_path / "a/long.take").open("wb") as file:
        file.writelines(random.Random(number).randbytes(10**6) for number in range(LARGE_MB))
    tracemalloc.start()
    try:
        await send(tmp_path / "a", bus, name)
        fetching = asyncio.create_task((await mirror_in(tmp_path / "b", bus, name)).fetch(bus))
        while not any(draft.stat().st_size for draft in (tmp_path / "b").glob(".*/draft.take")):
            await asyncio.sleep(0.005)
        cluster.nats.kill_all()
        cluster.start_nats()
        await asyncio.wait_for(fetching, 60)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert file_sha256(tmp_path / "b/long.take") == file_sha256(large)
    assert peak_bytes < LARGE_MB * 10**6 / 4


async def test_a_former_holder_cannot_spoil_the_checkpoint_that_the_next_starts_from(bus, name):
    await register.store(bus, name, HOLDER, "checkpoint", encode_checkpoint(checkpoint := a_checkpoint()))
    await register.amend(bus, name, HOLDER, holder="next")
    with pytest.raises(BusError):
        await register.store(bus, name, HOLDER, "checkpoint", b"late")
    assert (await fetch_checkpoint(bus, await record_of(bus, name))).checkpoint == checkpoint


@pytest.mark.parametrize("kind", ["damaged", "of the last release"])
async def test_a_checkpoint_without_a_sound_exact_part_closes_into_a_save(bus, name, tmp_path, kind):
    if kind == "damaged":
        (data := bytearray(encode_checkpoint(a_checkpoint())))[-100] ^= 1
    else:
        fields = msgspec.structs.asdict(a_checkpoint())
        data = zlib.compress(msgspec.msgpack.encode({key: fields[key] for key in fields.keys() - {"seal"}}))
    await bus.shows.put(kept_as := f"{(opening := (await record_of(bus, name)).opening)}/last", bytes(data))
    record = {"opening": opening, "terms": TERMS, "checkpoint": kept_as}
    await bus.stages.put(name, msgspec.json.encode(record))
    assert (await register.describe(bus, name))["state"] == "waiting"
    await delivery.close(bus, name, tmp_path, (told := []).append)
    opened = open_save(tmp_path / f"{name}.save")
    assert (opened.exact, opened.snapshot.tick) == (False, 1)
    assert (tmp_path / f"{name}.notes.toml").read_bytes() == NOTES
    assert "not opened from here" in told[0]


async def test_a_typo_in_the_user_s_notes_costs_neither_side_s(bus, name, tmp_path):
    (script := tmp_path / "play.fountain").touch()
    (own := tmp_path / "play.notes.toml").write_bytes(b"[[note]")
    remember_origin((await record_of(bus, name)).opening, ScriptOrigin(os.fsencode(script), None))
    await register.store(bus, name, HOLDER, "notes", NOTES)
    (tmp_path / f"{name}.notes.toml").write_bytes(b"another's")
    await delivery.close(bus, name, tmp_path, (told := []).append)
    assert f"{name}-2.notes.toml" in told[0]
    assert (own.read_bytes(), (tmp_path / f"{name}-2.notes.toml").read_bytes()) == (b"[[note]", NOTES)


async def test_a_close_that_cannot_write_deletes_nothing_and_can_be_repeated(bus, name, tmp_path):
    await send(tmp_path / "worker", bus, name, first=b"1")
    (in_the_way := tmp_path / name).touch()
    with pytest.raises(BusError, match="nothing of it was deleted"):
        await delivery.close(bus, name, tmp_path, print)
    assert (await register.describe(bus, name))["state"] == "closing"
    in_the_way.unlink()
    await delivery.close(bus, name, tmp_path, print)
    assert (contents(tmp_path / name), await register.describe(bus, name)) == ({"first.take": b"1"}, None)


async def test_no_name_on_the_bus_leads_out_of_the_folder(bus, name, tmp_path):
    await send(tmp_path / "worker", bus, name, first=b"1")
    [copy] = (await fetch_inventory(bus, await record_of(bus, name))).files.values()
    names = ["../../up.take", str(tmp_path / "whole.take"), "..", "run.bat"]
    await register.store(
        bus, name, HOLDER, "inventory", msgspec.json.encode(Inventory(dict.fromkeys(names, copy)))
    )
    await delivery.close(bus, name, tmp_path / "home", print)
    assert set(contents(tmp_path / "home" / name)) == {"up.take", "whole.take", "_.take", "run.bat.take"}
    assert {path.name for path in tmp_path.iterdir()} == {"worker", "home"}
