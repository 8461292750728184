"""The Python client of Offbook.

with offbook.launch() as stage:
    stage["ada"].walk(to=[0, 3]).wait()
"""

from offbook._async import AsyncActor, AsyncSent, AsyncStage, connect_async, launch_async
from offbook._errors import CueFailed, Disconnected, OffbookError, Refused
from offbook._frames import Channels, Frame, Pose, Thing
from offbook._streams import AsyncStream
from offbook._sync import Actor, Sent, Stage, Stream, connect, launch
from offbook._types import Event

__all__ = [
    "Actor",
    "AsyncActor",
    "AsyncSent",
    "AsyncStage",
    "AsyncStream",
    "Channels",
    "CueFailed",
    "Disconnected",
    "Event",
    "Frame",
    "OffbookError",
    "Pose",
    "Refused",
    "Sent",
    "Stage",
    "Stream",
    "Thing",
    "connect",
    "connect_async",
    "launch",
    "launch_async",
]
