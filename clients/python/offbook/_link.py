"""One connection. Cues go by HTTP, which answers a refusal; events and frames come by the WebSocket."""

import asyncio
import itertools
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, TypeVar
from weakref import WeakSet

from aiohttp import ClientWebSocketResponse, WSMsgType

from offbook._errors import CLOSED, Disconnected, Refused
from offbook._frames import FRAME_MARK, OTHERS_MARK, WIRE_VERSION, Channels, Received
from offbook._http import PATIENCE_S, Http, encode
from offbook._streams import EventStream, FrameStream
from offbook._types import Cue, Event
from offbook._uploading import Posting

LOST = "Events came faster than they were read, and this cue's end may have been among those dropped."
ENDINGS = ("cue.done", "cue.failed", "subscribed")

Ending = asyncio.Future[Event | str]  # a cue's last event, or else why it cannot be known
Result = TypeVar("Result")
Stream = TypeVar("Stream", EventStream, FrameStream)


class Link:
    def __init__(self, http: Http, socket: ClientWebSocketResponse, hello: Event) -> None:
        self.url, self.rate = str(http.url), float(hello["rate"])
        self.channels = Channels(*(hello[name] for name in Channels._fields))
        self.trouble = ""  # why it is over, once it is
        self._http, self._socket, self._cast = http, socket, hello
        self._others: bytes | None = None
        self._ids = map(f"{secrets.token_hex(4)}-{{}}".format, itertools.count(1))
        self._endings: dict[str, list[Ending]] = defaultdict(list)
        # Weak, so that leaving a loop is enough to stop its stream.
        self._streams: WeakSet[EventStream | FrameStream] = WeakSet()
        self._unanswered_frames = 0
        self._in_order = asyncio.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()

    async def get(self, *route: str, **query: str) -> Any:
        self._require_open()
        await self._finish_sending()  # so that the answer shows the cues that came before
        return await self._http.get(*route, **query)

    def label(self, cue: Cue) -> Cue:
        """The cue with an `id`, by which its end is known."""
        if not hasattr(cue, "keys"):
            raise Refused(f'A cue is a dict such as {{"cue": "stop", "actor": "ada"}}, not {cue!r:.60}.')
        given = {str(key).strip().lower(): cue[key] for key in cue if cue[key] is not None}
        return given if "id" in given else given | {"id": next(self._ids)}

    def send(self, cues: Sequence[Cue]) -> asyncio.Task[list[Ending]]:
        return self._start(self._post(cues, Posting(cues)))

    async def subscribe(self, fields: Cue) -> list[str]:
        self._require_open()
        await self._finish_sending()  # so that those who were told to enter are not absent
        message = self.label({"subscribe": fields})
        text, ending = encode(message), Ending()
        self._require_open()
        self._endings[_key(message)].append(ending)
        with suppress(ConnectionError):  # which `listen` tells of
            await self._socket.send_str(text)
        answer = await asyncio.shield(ending)
        if isinstance(answer, str):
            raise Disconnected(answer)
        if "error" in answer:
            raise Refused(answer["error"])
        return list(answer["absent"])

    def open(self, stream: Stream) -> Stream:
        self._require_open()
        self._streams.add(stream)
        self._start(self._answer_frames())
        return stream

    async def listen(self) -> None:
        try:
            async for message in self._socket:
                if message.type is WSMsgType.TEXT:
                    self._hear(message.json())
                elif message.type is WSMsgType.BINARY and message.data.startswith(FRAME_MARK):
                    self._see(message.data)
                    await self._answer_frames()
                elif message.type is WSMsgType.BINARY and message.data.startswith(OTHERS_MARK):
                    self._others = message.data
        finally:
            self._end(f"The server at {self.url} has gone. Connect again once it is back.")

    async def close(self) -> None:
        await self._finish_sending()
        self._end(CLOSED)
        await self._socket.close()

    async def _finish_sending(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def _post(self, cues: Sequence[Cue], posting: Posting) -> list[Ending]:
        async with self._in_order:
            self._require_open()
            endings: list[Ending] = [asyncio.Future() for _ in cues]
            for cue, ending in zip(cues, endings, strict=True):
                self._endings[_key(cue)].append(ending)
            try:
                await posting.send(self._http)
            except BaseException:
                for cue, ending in zip(cues, endings, strict=True):
                    self._forget(_key(cue), ending)
                raise
            return endings

    def _hear(self, event: Event) -> None:
        if event["event"] == "cast":
            self._cast, self._others = event, None
        elif event["event"] == "events.dropped":
            self._give_up_waiting(LOST)
        elif event["event"] in ENDINGS and (waiting := self._endings.get(_key(event))):
            waiting[0].set_result(event)
            self._forget(_key(event), waiting[0])
        for stream in self._streams:
            if isinstance(stream, EventStream):
                stream.put(event)

    def _see(self, frame: bytes) -> None:
        self._unanswered_frames += 1
        for stream in self._streams:
            if isinstance(stream, FrameStream):
                stream.put(Received(frame, self._cast, self._others))

    async def _answer_frames(self) -> None:
        """Left unanswered, frames stop, so a client that reads none costs next to nothing."""
        with suppress(ConnectionError):
            while self._unanswered_frames and any(isinstance(s, FrameStream) for s in self._streams):
                self._unanswered_frames -= 1
                await self._socket.send_str("ack")

    def _end(self, trouble: str) -> None:
        if not self.trouble:
            self.trouble = trouble
            self._give_up_waiting(trouble)
            for stream in self._streams:
                stream._end("" if trouble == CLOSED else trouble)

    def _give_up_waiting(self, trouble: str) -> None:
        for ending in itertools.chain.from_iterable(self._endings.values()):
            ending.set_result(trouble)
        self._endings.clear()

    def _forget(self, key: str, ending: Ending) -> None:
        self._endings[key] = [other for other in self._endings[key] if other is not ending]
        if not self._endings[key]:
            del self._endings[key]

    def _require_open(self) -> None:
        if self.trouble:
            raise Disconnected(self.trouble)

    def _start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


@asynccontextmanager
async def linked(address: str | None, token: str | None) -> AsyncIterator[Link]:
    async with AsyncExitStack() as stack:
        http = Http(address, token)
        stack.push_async_callback(http.close)
        socket = await stack.enter_async_context(await http.open_socket())
        hello = await socket.receive_json(timeout=PATIENCE_S)
        if hello["wire"] != WIRE_VERSION:
            raise Disconnected(f"The server at {http.url} speaks wire {hello['wire']}. Update this client.")
        link = Link(http, socket, hello)
        stack.callback(asyncio.create_task(link.listen()).cancel)
        stack.push_async_callback(link.close)
        yield link


def _key(cue_or_event: Cue) -> str:
    """As text, since an `id` that the server will refuse may be unhashable."""
    return repr(cue_or_event.get("id"))
