"""What a WebSocket client asks to be sent, from its address or from a message."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from common.errors import UserError
from common.names import MAX_NAME_LENGTH, actor_id
from common.suggest import suggest
from motion.world.neighbours import MAX_ACTORS
from server.cues import Label, Name
from server.stage.frame import Event

EXAMPLE = '{"subscribe": {"actors": ["ada"], "rate": 30}}'

Rate = Annotated[float, Meta(ge=0.01, le=1000)]
Others = Literal["none", "names", "places", "poses"]
Events = Literal["all", "actors"]

_RATE = "frames a second, from 0.01 to 1,000"
_MEANINGS = {
    "actors": f"a list of at most {MAX_ACTORS:,} names, each of 1 to {MAX_NAME_LENGTH} characters",
    "rate": _RATE,
    "others": f"one of {', '.join(get_args(Others))}",
    "others_rate": _RATE,
    "events": f"one of {', '.join(get_args(Events))}",
}


class Subscription(msgspec.Struct, frozen=True):
    actors: Annotated[frozenset[Name], Meta(max_length=MAX_ACTORS)] | None = None  # ids, or else everyone
    rate: Rate | None = None  # or else every tick
    others: Others = "none"
    others_rate: Rate = 10.0
    events: Events = "all"

    @property
    def heard(self) -> frozenset[str] | None:
        """The actors whose events and sound it wants, unless that is everyone."""
        return self.actors if self.events == "actors" else None


class Subscribing(msgspec.Struct):
    """The message. Its fields are read later, so that a mistake in them is not taken for one in a cue."""

    subscribe: msgspec.Raw
    id: Any = None

    def subscription(self) -> Subscription:
        try:
            msgspec.convert(self.id, Label | int | None)
            fields = msgspec.json.decode(self.subscribe, type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise UserError(f'A subscription looks like {EXAMPLE}, with a short "id" or none.') from None
        return _read(fields, strict=True)


def subscribing(text: str | bytes) -> Subscribing | None:
    """Nothing, if the message is anything else."""
    try:
        return msgspec.json.decode(text, type=Subscribing)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def subscription_in(query: Mapping[str, str]) -> Subscription:
    fields: dict[str, Any] = {name: query[name] for name in _MEANINGS if name in query}
    if "actors" in fields:
        # A repeated key counts too, as that is how many libraries write a list.
        names = ",".join(value for key, value in query.items() if key == "actors").split(",")
        fields["actors"] = [name for name in names if name.strip()]
    return _read(fields, strict=False)


def concerns(event: Event, heard: frozenset[str] | None) -> bool:
    """The end of a cue that has an `id` concerns everyone, since its sender may be waiting for it."""
    if heard is None or "actor" not in event or event["actor"] in heard:
        return True
    return "id" in event and event["event"] in ("cue.done", "cue.failed")


def _read(fields: dict[str, Any], strict: bool) -> Subscription:
    wish = Subscription()
    for name, value in fields.items():
        if name not in _MEANINGS:
            raise UserError(f'A subscription has no "{name[:MAX_NAME_LENGTH]}". {suggest(name, _MEANINGS)}')
        try:
            checked = getattr(msgspec.convert({name: value}, Subscription, strict=strict), name)
        except msgspec.ValidationError:
            raise UserError(f'A subscription\'s "{name}" is {_MEANINGS[name]}.') from None
        if name == "actors" and checked is not None:
            checked = frozenset(map(actor_id, checked))
        wish = msgspec.structs.replace(wish, **{name: checked})
    return wish
