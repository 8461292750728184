"""The connection to NATS, and all that Offbook keeps there.

Every subject and store has the bus's version in its name, so that two versions pass each other by.
"""

import asyncio
import base64
import io
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import ConnectionClosedError, StaleConnectionError
from nats.errors import Error as NatsError
from nats.js import JetStreamContext, api
from nats.js.errors import APIError, DigestMismatchError, NotFoundError, ServiceUnavailableError
from nats.js.kv import KeyValue
from nats.js.object_store import ObjectStore

BUS_VERSION = 1
SUBJECTS, STORES = f"offbook.v{BUS_VERSION}", f"offbook_v{BUS_VERSION}"
WORKERS = f"{SUBJECTS}.workers"  # a queue group of all of them answers here

BEAT_S = 1.0  # how often a holder of work says that it is still at it
LEASE_S = 4.0  # without that word for this long, NATS offers the work to another
OUT_OF_TOUCH_S = 6.0  # a stage's outputs stop this long after NATS last said that it was the holder
RETRY_S, ANSWER_S, CONNECT_S = 0.2, 2.0, 10.0
PING_S, MOST_UNANSWERED_PINGS = 2, 5  # by which a dead network is noticed
SLOWEST_BYTES_PER_S = 500_000
ABANDONED_S = 3 * 24 * 3600.0  # until what a killed bake has left is forgotten
STARTING_UP = 10008  # JetStream's code for "temporarily unavailable"
SHUT_OUT = "NATS has closed the connection for good. Its own log says why."

TROUBLE = (NatsError, TimeoutError)
SPOILT = (NotFoundError, DigestMismatchError)  # an object is gone or damaged, so trying again is no use
Answer = TypeVar("Answer")
log = logging.getLogger(__name__)


class BusError(OSError):
    """The message says what is wrong, and how to mend it."""


class Queue(NamedTuple):
    """A JetStream work queue. A message stays in it until it is acknowledged.

    Never purge a subject from one: NATS 2.9 then stops offering the other subjects' messages.
    """

    name: str
    kept_s: float | None = None

    @property
    def stream(self) -> str:
        return f"{STORES}_{self.name}"

    def subject(self, key: str) -> str:
        return f"{SUBJECTS}.{self.name}.{key}"


TICKETS = Queue("tickets")  # one for each open stage
ROWS, RESULTS = Queue("rows", ABANDONED_S), Queue("results", ABANDONED_S)


class Bus(NamedTuple):
    nats: Client
    jetstream: JetStreamContext
    stages: KeyValue
    shows: ObjectStore  # and all else that the stages keep
    bakes: ObjectStore

    @property
    def reconnections(self) -> int:
        return self.nats.stats["reconnects"]

    async def stage_names(self) -> list[str]:
        """Closed ones too."""
        return await self._last_tokens(f"KV_{STORES}_stages", f"$KV.{STORES}_stages.*")

    async def show_names(self) -> list[str]:
        """Deleted ones too."""
        tokens = await self._last_tokens(f"OBJ_{STORES}_shows", f"$O.{STORES}_shows.M.*")
        return [base64.urlsafe_b64decode(token).decode() for token in tokens]

    async def _last_tokens(self, stream: str, subjects: str) -> list[str]:
        """The library's own listings sometimes come back empty, when their entries are still on the way."""
        found = (await self.jetstream.stream_info(stream, subjects)).state.subjects or {}
        return sorted(subject.rpartition(".")[2] for subject in found)

    async def answers(self, subject: str) -> bool:
        try:
            await self.nats.request(subject, timeout=ANSWER_S)
        except TROUBLE:
            return False
        return True

    async def require_a_worker(self) -> None:
        if not await self.answers(WORKERS):
            raise BusError("No worker is connected to this NATS server. Start one with `offbook worker`.")

    @asynccontextmanager
    async def answering(self, subject: str) -> AsyncIterator[None]:
        async def answer(question: Msg) -> None:
            await question.respond(b"")

        subscription = await self.nats.subscribe(subject, queue="any", cb=answer)
        try:
            yield
        finally:
            with suppress(*TROUBLE):
                await subscription.unsubscribe()

    @asynccontextmanager
    async def holding(self, receipt: str) -> AsyncIterator[None]:
        """Keeps a queue's message from being offered to another. `receipt` is its reply subject."""

        async def beat() -> None:
            while True:
                with suppress(*TROUBLE):
                    await self.nats.publish(receipt, Msg.Ack.Progress)
                await asyncio.sleep(BEAT_S)

        beating = asyncio.create_task(beat())
        try:
            yield
        finally:
            beating.cancel()

    @asynccontextmanager
    async def drawing(self, queue: Queue, key: str = "*") -> AsyncIterator[Callable[[], Awaitable[Msg]]]:
        """Gives a way to wait for the next message. All who draw by the same key share the messages."""
        name, kept_s = ("workers", None) if key == "*" else (key, queue.kept_s)
        config = api.ConsumerConfig(
            durable_name=name,
            filter_subject=queue.subject(key),
            ack_wait=LEASE_S,
            max_ack_pending=-1,
            inactive_threshold=kept_s,
        )
        pull = await self.jetstream.pull_subscribe_bind(name, queue.stream)
        checked_at: int | None = None

        async def draw() -> Msg:
            nonlocal checked_at
            while True:
                try:
                    if (reconnections := self.reconnections) != checked_at:  # it may have lost its store
                        await _furnish(self.nats)
                        await self.jetstream.add_consumer(queue.stream, config)
                        checked_at = reconnections
                    # Each request soon lapses, so that none is left standing by a process that has stopped.
                    return (await pull.fetch(1, timeout=BEAT_S))[0]
                except TimeoutError:
                    pass
                except (NatsError, BusError) as error:
                    if self.nats.is_closed:
                        raise BusError(SHUT_OUT) from None
                    if self.nats.is_connected:
                        log.warning("NATS gives no %s: %s", queue.name, explain(error))
                    await asyncio.sleep(BEAT_S)

        try:
            yield draw
        finally:
            with suppress(*TROUBLE):
                await pull.unsubscribe()


def new_id() -> str:
    return secrets.token_hex(8)


async def patiently(attempt: Callable[[], Awaitable[Answer]]) -> Answer:
    """Tries for as long as NATS is away. What it refuses outright is raised."""
    while True:
        try:
            return await attempt()
        except ServiceUnavailableError as error:
            if error.err_code not in (None, STARTING_UP):  # as when it has no more room
                raise
        except (APIError, ConnectionClosedError, DigestMismatchError):
            raise
        except TROUBLE:
            pass
        await asyncio.sleep(RETRY_S)


async def download(store: ObjectStore, name: str) -> bytes:
    await download_into(data := io.BytesIO(), store, name)
    return data.getvalue()


async def download_into(file: io.BufferedIOBase, store: ObjectStore, name: str) -> None:
    """The library would wait for ever for an object that is replaced as it is read."""
    size = (await store.get_info(name)).size or 0
    async with asyncio.timeout(CONNECT_S + size / SLOWEST_BYTES_PER_S):
        await store.get(name, writeinto=file)


async def discard(store: ObjectStore, name: str) -> None:
    with suppress(NotFoundError):
        await store.delete(name)


@asynccontextmanager
async def connected(addresses: str) -> AsyncIterator[Bus]:
    """To one of these servers, which commas part. Once it has connected, it reconnects for ever."""
    nats = await _connect([address.strip() for address in addresses.split(",")])
    try:
        yield await _furnish(nats)
    except TROUBLE as error:
        raise BusError(f"NATS did not do as it was asked: {explain(error)}") from None
    except ExceptionGroup as group:
        raise BusError(SHUT_OUT) if nats.is_closed else group from None
    finally:
        with suppress(NatsError, OSError):
            await asyncio.wait_for(nats.close(), ANSWER_S)


def explain(error: BaseException) -> str:
    return getattr(error, "description", None) or str(error).removeprefix("nats: ") or "no answer"


async def _connect(addresses: list[str]) -> Client:
    nats = Client()
    places = ", ".join(map(_place, addresses))
    failures: asyncio.Queue[Exception] = asyncio.Queue()

    async def note(error: Exception) -> None:
        if not connecting.done():
            failures.put_nowait(error)
        elif not isinstance(error, OSError | StaleConnectionError):  # which `lost` tells of, once
            log.warning("NATS: %s", explain(error))

    async def lost() -> None:
        if not nats.is_closed:
            log.warning("NATS has gone. Waiting for it to come back.")

    async def back() -> None:
        log.info("NATS is back.")

    servers = [address if "://" in address else f"nats://{address}" for address in addresses]
    connecting = asyncio.create_task(
        nats.connect(
            servers,
            error_cb=note,
            disconnected_cb=lost,
            reconnected_cb=back,
            name="offbook",
            max_reconnect_attempts=-1,
            reconnect_time_wait=RETRY_S,  # type: ignore[arg-type]
            ping_interval=PING_S,
            max_outstanding_pings=MOST_UNANSWERED_PINGS,
        )
    )
    # It would go on trying for ever, but a wrong address should be told at once.
    while not connecting.done() and failures.qsize() < len(servers):
        await asyncio.wait([connecting], timeout=RETRY_S)
    if failure := failures.get_nowait() if connecting.cancel() else connecting.exception():
        cause = explain(failure)
        raise BusError(
            f"Cannot connect to NATS at {places} ({cause}). Start `nats-server -js`, or mend --nats."
        )
    return nats


def _place(address: str) -> str:
    """Without any password."""
    with suppress(ValueError):
        url = urlsplit(address if "://" in address else f"nats://{address}")
        if url.scheme in ("nats", "tls") and url.hostname and url.port != 0:
            return url.netloc.rpartition("@")[2]
    raise BusError("--nats takes an address such as nats://127.0.0.1:4222, or several with commas between.")


async def _furnish(nats: Client) -> Bus:
    """Makes only what is missing, so that an operator's changes, such as replicas, stay."""
    jetstream = nats.jetstream()
    try:
        await jetstream.account_info()
    except ServiceUnavailableError:
        raise BusError("This NATS server has no JetStream. Start it with `nats-server -js`.") from None
    for queue in (TICKETS, ROWS, RESULTS):
        try:
            await jetstream.stream_info(queue.stream)
        except NotFoundError:
            await jetstream.add_stream(
                name=queue.stream,
                subjects=[queue.subject("*")],
                retention=api.RetentionPolicy.WORK_QUEUE,
                max_age=queue.kept_s,
            )
    try:
        stages = await jetstream.key_value(f"{STORES}_stages")
    except NotFoundError:
        stages = await jetstream.create_key_value(bucket=f"{STORES}_stages")
    shows, bakes = await _objects(jetstream, "shows", None), await _objects(jetstream, "bakes", ABANDONED_S)
    return Bus(nats, jetstream, stages, shows, bakes)


async def _objects(jetstream: JetStreamContext, name: str, kept_s: float | None) -> ObjectStore:
    try:
        return await jetstream.object_store(f"{STORES}_{name}")
    except NotFoundError:
        return await jetstream.create_object_store(f"{STORES}_{name}", ttl=kept_s)
