"""The take's events, one JSON object a line, with their stage times."""

import json

from server.exports.plan import Plan


def write_events(plan: Plan) -> None:
    # Events round their times, so they are compared as ticks.
    start, end = (float(seconds) * plan.take.rate - 1e-6 for seconds in (plan.start_s, plan.end_s))
    with (plan.folder / "events.jsonl").open("w", encoding="utf-8", newline="\n") as file:
        for text in plan.take.events():
            event = json.loads(text)
            chosen = not plan.options.actors or "actor" not in event or event["actor"] in plan.actors
            if chosen and start <= min(round(event["time"] * plan.take.rate), plan.take.ticks - 1) < end:
                file.write(f"{text}\n")
