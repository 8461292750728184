"""The take's events, one JSON object a line, with their stage times."""

import math
from fractions import Fraction

import msgspec

from server.exports.plan import Plan


def write_events(plan: Plan) -> None:
    start, end = (math.ceil(seconds * Fraction(plan.take.rate)) for seconds in (plan.start_s, plan.end_s))
    with (plan.folder / "events.jsonl").open("wb") as file:
        for _, event in plan.take.timed_events(start, end):
            if not plan.options.actors or "actor" not in event or event["actor"] in plan.actors:
                file.write(msgspec.json.encode(event) + b"\n")
