"""The MCP server's tools. Their docstrings are what the model reads."""

import asyncio
import functools
import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from offbook import AsyncSent, CueFailed, OffbookError
from server.mcp.booth import Booth
from server.mcp.telling import tell_actor, tell_thing

MAX_ACTORS_TOLD = 20
MAX_WAIT_S = 50  # hosts commonly give a tool a minute
POLL_S = 0.02
INSTRUCTIONS = """\
Offbook is a live 3D stage of virtual actors, which the user watches. You direct it with cues. Actors \
breathe, glance and gesture by themselves, and all that they do is coloured by what they feel, so give them \
feelings and intentions, not poses. Start with `see_stage` and `list_cues`, then `direct` a beat at a time. \
The stage runs on in real time between your calls."""

Seconds = Annotated[float, Field(ge=0, le=MAX_WAIT_S)]


class Tools:
    def __init__(self, booth: Booth) -> None:
        self._booth = booth

    async def see_stage(self, actors: list[str] | None = None) -> str:
        """Who is on stage, where, doing and feeling what; the set; and the gestures and routines.

        Name `actors` to see only them. Places are [x, z] in metres. The audience is towards +Z, which is
        facing 0; facing 90 is +X.
        """
        stage = await self._booth.stage()
        frame = await stage.frame()
        names = actors or frame.actors
        states = await asyncio.gather(*(stage[name].state() for name in names[:MAX_ACTORS_TOLD]))
        lines = [f"Stage time {frame.time:.1f}s. The user can watch at {stage.url}", "Cast:"]
        lines += [f"- {tell_actor(state)}" for state in states] or ["- nobody: send `enter`"]
        if others := names[MAX_ACTORS_TOLD:]:
            lines.append(f"- and {len(others)} more, such as {', '.join(others[:MAX_ACTORS_TOLD])}")
        if not actors:
            things = [f"- {tell_thing(name, thing)}" for name, thing in frame.things.items()]
            lines += ["Set:", *(things or ["- bare"])]
            library = await stage.get("library")
            lines += [f"{kind.capitalize()}: {', '.join(known)}" for kind, known in library.items() if known]
        return "\n".join(lines)

    async def list_cues(self, names: list[str] | None = None) -> str:
        """Every cue with its fields, one a line. With `names`, those in full, with ranges and defaults."""
        from server.reference.summary import explain_cues  # slow to import, and a host waits for our start

        return explain_cues(names or [])

    async def direct(self, cues: list[dict[str, Any]], wait: bool = True, timeout: Seconds = 30) -> str:
        """Send cues, and hear what happens. If one is wrong none is taken, and the error says how to mend it.

        [{"cue": "feel", "actor": "ada", "emotion": "anger", "intensity": 0.8, "target": "theo"},
         {"cue": "walk", "actor": "ada", "to": "theo"},
         {"cue": "say", "actor": "ada", "to": "theo", "text": "You *knew*. [sad] Why?", "queue": true}]

        All start at once. A new action replaces that actor's earlier one if both need the same limb or the
        voice; with "queue": true it follows all that actor's earlier cues instead. Actors do not queue behind
        each other, so give each turn of a dialogue its own call. With `wait`, the answer comes when all have
        ended, or after `timeout` seconds.
        """
        sent = await (await self._booth.stage()).send(cues)
        note = "Taken. Call `hear` for what follows."
        if wait:
            note = await _outcome(sent, timeout)
        return "\n".join([*self._booth.news(sent.ids), note])

    async def hear(self, seconds: Seconds = 0) -> str:
        """What has happened since you last heard, after letting the stage play on for `seconds`."""
        stage = await self._booth.stage()
        await asyncio.sleep(seconds)
        now_s = (await stage.status())["time"]
        lines = self._booth.news() or ["Nothing has happened."]
        return "\n".join([*lines, f"It is now {now_s:.1f}s."])

    async def ask_why(self, actor: str, about: str = "") -> str:
        """Why an actor feels or does something, back to the cause.

        `about` is an emotion such as anger or an action such as walk. By default it is the chief one.
        """
        return "\n".join(await (await self._booth.stage())[actor].why(about))


async def _outcome(sent: AsyncSent, timeout_s: float) -> str:
    """It waits for all, where `wait` would stop at the first that fails."""
    deadline_s = time.monotonic() + timeout_s
    while not sent.done:
        if time.monotonic() >= deadline_s:
            return f"Not all have ended after {timeout_s:g} s. They go on: call `hear` for what follows."
        await asyncio.sleep(POLL_S)
    try:
        await sent.wait()
    except CueFailed:
        return "All have ended, but not all well."
    return "All done."


def make_server(booth: Booth) -> MCPServer[None]:
    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        booth.begin()
        try:
            yield
        finally:
            await booth.close()

    server = MCPServer(
        "offbook",
        instructions=INSTRUCTIONS,
        version=version("offbook"),
        lifespan=lifespan,
        log_level="WARNING",
    )
    tools = Tools(booth)
    for tool in (tools.see_stage, tools.list_cues, tools.direct, tools.hear, tools.ask_why):
        server.add_tool(
            _explaining(tool),
            description=inspect.getdoc(tool),
            annotations=ToolAnnotations(read_only_hint=tool != tools.direct, open_world_hint=False),
            structured_output=False,
        )
    return server


def _explaining(tool: Callable[..., Awaitable[str]]) -> Callable[..., Awaitable[str]]:
    """The SDK shows the model the message of a ToolError only."""

    @functools.wraps(tool)
    async def run(**arguments: Any) -> str:
        try:
            return await tool(**arguments)
        except OffbookError as error:
            raise ToolError(str(error)) from None

    return run
