"""The parts that speak to NATS, in this process, against a real server."""

import asyncio
import random
import re
import shutil
import socket
from contextlib import asynccontextmanager

import msgspec
import pytest

from server.baking.casting import BakeCast
from server.baking.job import BakeJob, Settings
from server.cluster.baking import spreading
from server.cluster.baking.baker import Baker
from server.cluster.baking.orders import QueuedRow
from server.cluster.bus import (
    ROWS,
    TICKETS,
    WORKERS,
    BusError,
    connected,
    discard,
    download,
    new_id,
    patiently,
)
from server.cluster.relay import link as links
from server.cluster.relay.link import CHUNK_BYTES, LinkLost, MessageKind, linked
from server.cluster.stages import register
from server.cues import Say
from server.exports.options import Options
from server.shows.show import Show
from tests.server.cluster.clustering import local_cluster

TERMS = register.StageOptions("show.toml", 60, None, False, 0, 5.0)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("bus")) as cluster:
        yield cluster


@pytest.fixture
async def bus(cluster):
    async with connected(cluster.url) as bus:
        yield bus


@asynccontextmanager
async def two_ends(bus):
    here, there = new_id(), new_id()
    async with linked(bus.nats, here, there) as near, linked(bus.nats, there, here) as far:
        yield near, far


@pytest.mark.slow
async def test_a_link_carries_parts_of_any_size_in_order_through_a_restart_of_nats(cluster, bus):
    dice = random.Random(1)
    parts = [(MessageKind.BYTES, dice.randbytes(size)) for size in [0, 1, 3_000_000, CHUNK_BYTES, 7] * 3]
    async with two_ends(bus) as (near, far), asyncio.timeout(60), asyncio.TaskGroup() as tasks:

        async def send():
            for part in parts:
                await near.send(*part)

        tasks.create_task(send())
        heard = [await far.receive() for _ in range(4)]
        cluster.nats.kill_all()
        cluster.start_nats()
        heard += [await far.receive() for _ in parts[4:]]
    assert heard == parts


async def test_an_end_that_does_not_read_holds_up_only_its_own_link_and_little_is_kept(bus):
    async with two_ends(bus) as (blocked, stalled), two_ends(bus) as (near, far), asyncio.timeout(60):
        sent = 0

        async def flood():
            nonlocal sent
            while True:
                await blocked.send(MessageKind.BYTES, bytes(50_000))
                sent += 50_000

        flooding = asyncio.create_task(flood())
        for number in range(200):
            await near.send(MessageKind.TEXT, b"%d" % number)
            assert await far.receive() == (MessageKind.TEXT, b"%d" % number)
        await asyncio.sleep(links.HOLD_S * 1.5)  # past an answer that there is no room
        assert CHUNK_BYTES < sent < 4 * CHUNK_BYTES
        for _ in range(100):
            await stalled.receive()
        flooding.cancel()


async def test_a_link_with_nobody_at_its_other_end_is_lost(bus, monkeypatch):
    monkeypatch.setattr(links, "SILENCE_S", 0.3)
    async with linked(bus.nats, new_id(), new_id()) as link, asyncio.timeout(60):
        await link.send(MessageKind.TEXT, b"Anyone?")
        with pytest.raises(LinkLost):
            await link.receive()


async def test_of_many_who_claim_a_stage_one_holds_it_and_a_former_holder_changes_nothing(bus):
    await register.enter(bus, "hall", TERMS, b"")
    claims = await asyncio.gather(*(register.amend(bus, "hall", "", holder=f"h{n}") for n in range(8)))
    [first] = [f"h{n}" for n, claim in enumerate(claims) if claim]
    assert await register.amend(bus, "hall", first, holder="next", checkpoint="newer")
    assert not await register.amend(bus, "hall", first, checkpoint="older")
    assert not await register.release(bus, "hall", first)
    assert [await register.is_relieved(bus, "hall", holder) for holder in (first, "next")] == [True, False]
    assert (await register.look_up(bus, "hall")).record.checkpoint == "newer"
    assert [stage["state"] for stage in await register.describe_all(bus)] == ["lost"]
    await register.close(bus, "hall")
    assert await register.is_relieved(bus, "hall", "next")
    assert await register.describe_all(bus) == []


async def test_closing_one_stage_leaves_another_s_ticket_on_offer(bus):
    async with bus.drawing(TICKETS) as draw, asyncio.timeout(30):

        async def ticket_of(name):
            while (ticket := await draw()).subject != TICKETS.subject(name):
                await ticket.ack()
            return ticket

        await register.enter(bus, "kept", TERMS, b"")
        ticket = await ticket_of("kept")
        await register.enter(bus, "closed", TERMS, b"")
        await register.close(bus, "closed")
        await ticket.nak()
        assert (await ticket_of("kept")).metadata.num_delivered == 2
    await register.close(bus, "kept")


@pytest.mark.slow
async def test_a_download_is_whole_while_other_objects_are_replaced_and_deleted(bus):
    large = random.Random(2).randbytes(3_000_000)
    await bus.shows.put("large", large)

    async def churn():
        while True:
            await bus.shows.put("small", b"again")
            await bus.shows.put("small", b"and again")
            await discard(bus.shows, "small")

    churning = asyncio.create_task(churn())
    for _ in range(3):
        assert await download(bus.shows, "large") == large
    churning.cancel()


async def test_a_worker_passes_over_a_withdrawn_row_and_refuses_one_for_other_voices(
    cluster, bus, tmp_path, monkeypatch
):
    settings = Settings(("wav",), Options("30"), 0.5)
    job = BakeJob(
        "line", BakeCast(Show([])).cast("ada", False).player, (), Say(actor="ada", text="Hi."), 0, settings
    )
    monkeypatch.setattr(spreading, "makings_of", lambda job: "the voice piper:other")
    withdrawn = QueuedRow("earlier", 1, "earlier/jobs/1", "", "")
    await bus.jetstream.publish(ROWS.subject("earlier"), msgspec.json.encode(withdrawn))
    async with bus.answering(WORKERS):
        baking = asyncio.create_task(Baker(bus, "attic", tmp_path).run())
        [(key, failure)] = await asyncio.to_thread(
            list, spreading.bake_on_workers(cluster.url, 1, [(7, job)])
        )
        baking.cancel()
    assert key == 7
    assert re.match(r"It needs the voice piper:other, but the worker has .*espeak.*On attic", failure.error)


@pytest.mark.slow
async def test_workers_draw_again_from_a_server_that_has_lost_its_store(cluster, bus):
    async with bus.drawing(ROWS) as draw, asyncio.timeout(60):
        await bus.jetstream.publish(ROWS.subject("bake"), b"before")
        assert (await draw()).data == b"before"
        cluster.nats.kill_all()
        shutil.rmtree(cluster.folder / "nats")
        cluster.start_nats()
        drawing = asyncio.create_task(draw())
        await patiently(lambda: bus.jetstream.publish(ROWS.subject("bake"), b"after"))
        assert (await drawing).data == b"after"
        assert not await register.is_relieved(bus, "hall", "anyone")  # so stages play on


async def test_what_is_wrong_with_nats_is_said_without_the_password(cluster, bus):
    async def refusal(address):
        with pytest.raises(BusError) as refused:
            async with connected(address):
                pass
        return str(refused.value)

    plain = cluster.start(
        cluster.nats.process.exe(), "-a", "127.0.0.1", "-p", -1, "--user", "u", "--pass", "right"
    )
    place = plain.wait_for(r"connections on (127.0.0.1:\d+)")[1]
    assert "no JetStream" in await refusal(f"nats://u:right@{place}")
    wrong = await refusal(f"nats://u:hunter2@{place}")
    assert ("Authorization" in wrong, "hunter2" in wrong) == (True, False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "nats-server -js" in await refusal(f"127.0.0.1:{deaf.getsockname()[1]}")
    for address in ("", "http://127.0.0.1:1", "nats://127.0.0.1:port"):
        assert "an address such as" in await refusal(address)
    with pytest.raises(BusError, match="offbook worker"):
        await bus.require_a_worker()
