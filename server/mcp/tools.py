"""The MCP server's tools. Their docstrings are what the model reads."""

import asyncio
import functools
import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from offbook import AsyncSent, AsyncStage, CueFailed, OffbookError, Refused
from server.mcp.narration import tell_actor, tell_thing
from server.mcp.session import McpSession

MAX_ACTORS_TOLD = 20
MAX_WAIT_S = 50  # hosts commonly give a tool a minute
POLL_S = 0.02
INSTRUCTIONS = """\
Offbook is a live 3D stage of virtual actors, which the user watches. You direct it with cues. Actors \
breathe, glance and gesture by themselves, and all that they do is coloured by what they feel, so give them \
feelings and intentions, not poses. Start with `see_stage` and `list_cues`, then `direct` a beat at a time. \
The stage runs on in real time between your calls."""

Cue = dict[str, Any]


class Tools:
    def __init__(self, session: McpSession) -> None:
        self._session = session

    async def see_stage(self, actors: list[str] | None = None) -> str:
        """Who is on stage, where, doing and feeling what; the set; and the gestures, routines and clips.

        Name `actors` to see only them. Places are [x, z] in metres. The audience is towards +Z, which is
        facing 0; facing 90 is +X.
        """
        stage = await self._session.stage()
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
            if uploaded := (await stage.get("clips"))["uploaded"]:
                lines.append(f"Uploaded clips, each a `file`: {', '.join(clip['id'] for clip in uploaded)}")
        return "\n".join(lines)

    async def list_cues(self, names: list[str] | None = None) -> str:
        """Every cue with its fields, one a line. With `names`, those in full, with ranges and defaults."""
        from server.reference.summary import explain_cues  # slow to import, and a host waits for our start

        return explain_cues(names or [])

    async def direct(
        self, cues: list[Cue] | Cue, in_turn: bool = False, wait: bool = True, timeout: float = MAX_WAIT_S
    ) -> str:
        """Send cues, and hear what happens. The error for a wrong cue says how to mend it.

        [{"cue": "feel", "actor": "ada", "emotion": "anger", "intensity": 0.8, "hold": true},
         {"cue": "walk", "actor": "ada", "to": "theo"},
         {"cue": "say", "actor": "ada", "to": "theo", "text": "You *knew*. [sad] Why?", "queue": true}]

        By default all start at once, or none if one is wrong. A new action replaces that actor's earlier one
        if both need the same limb or the voice; with "queue": true it follows that actor's earlier cues
        instead. The answer comes when all have ended or after `timeout` seconds (at most 50), or at once if
        `wait` is false.

        For dialogue, set `in_turn`: each cue then starts when the one before has ended, whoever's it was.
        That always waits, and stops at the first cue that goes wrong.

        An emotion fades within seconds, while you think, unless it has "hold". Intensity 0 or `calm` ends it.
        """
        stage = await self._session.stage()
        deadline_s = time.monotonic() + min(timeout, MAX_WAIT_S)
        cues = cues if isinstance(cues, list) else [cues]
        ids: list[str | int] = []
        if in_turn:
            note = await _play_in_turn(stage, cues, deadline_s, ids)
        else:
            ids = (sent := await stage.send(cues)).ids
            note = await _trouble(sent, deadline_s) if wait else "Taken. Call `hear` for what follows."
        return "\n".join([*self._session.news(ids), note or "All done."])

    async def hear(self, seconds: float = 0) -> str:
        """What has happened since you last heard, after playing on for `seconds` (at most 50)."""
        stage = await self._session.stage()
        await asyncio.sleep(min(seconds, MAX_WAIT_S))
        now_s = (await stage.status())["time"]
        lines = self._session.news() or ["Nothing has happened."]
        return "\n".join([*lines, f"It is now {now_s:.1f}s."])

    async def ask_why(self, actor: str, about: str = "") -> str:
        """Why an actor feels or does something, back to the cause.

        `about` is an emotion such as anger or an action such as walk. By default it is the chief one.
        """
        return "\n".join(await (await self._session.stage())[actor].why(about))


async def _play_in_turn(stage: AsyncStage, cues: list[Cue], deadline_s: float, ids: list[str | int]) -> str:
    """What stopped it, if anything did. The ids of the cues that were sent go into `ids`."""
    for number, cue in enumerate(cues, 1):
        try:
            sent = await stage.send(cue)
        except Refused as error:
            raise Refused(f"Cue {number}: {error} Only the {number - 1} before it were played.") from None
        ids += sent.ids
        if trouble := await _trouble(sent, deadline_s):
            return f"Stopped at cue {number} of {len(cues)}, and sent none after it. {trouble}"
    return ""


async def _trouble(sent: AsyncSent, deadline_s: float) -> str:
    """Nothing, if all end well in time. It waits for all, where `wait` would stop at the first failure."""
    while not sent.done:
        if time.monotonic() >= deadline_s:
            return "The time is up, but the action goes on. Call `hear` for what follows."
        await asyncio.sleep(POLL_S)
    try:
        await sent.wait()
    except CueFailed:
        return "Something failed, as told above."
    return ""


def make_server(session: McpSession) -> MCPServer[None]:
    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        session.begin()
        try:
            yield
        finally:
            await session.close()

    server = MCPServer(
        "offbook",
        instructions=INSTRUCTIONS,
        version=version("offbook"),
        lifespan=lifespan,
        log_level="WARNING",
    )
    tools = Tools(session)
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
