"""Where each fader and toggle should stand, by its address."""

import math
from collections.abc import Mapping
from typing import Any

from affect.emotions import EMOTIONS
from common.errors import UserError
from motion.api.resting import CUED_CONDITIONS
from server.live.osc.space import ROOT, STAGE
from server.live.tick.ticker import Ticker

DECIMALS = 3
# A cue, and the key under which an actor's description has the levels of its faders.
TABLES = {
    "mood": "mood",
    "temperament": "temperament",
    "gain": "gains",
    "like": "liking",
    "track": "tracking",
    "need": "needs",
    "motive": "motives",
    "standard": "standards",
}
# These tell of a state that no cue sets by that name.
READ_ONLY = {"speaking": "1 while the actor speaks.", "paused": "1 while the stage is paused."}

Levels = dict[str, float]


async def actor_levels(ticker: Ticker, who: str) -> Levels:
    """Empty for an actor who is not on stage. A replay knows only some."""
    try:
        about = await ticker.ask(lambda stage: stage.describe(who))
    except UserError:
        return {}
    levels = {
        f"{cue}/{word}": level for cue, key in TABLES.items() for word, level in about.get(key, {}).items()
    }
    levels |= {f"feel/{emotion}": _felt(about, emotion) for emotion in EMOTIONS}
    levels |= {"speaking": bool(about["speaking"])} if "speaking" in about else {}
    levels |= {"autonomy": about["autonomy"]} if "autonomy" in about else {}
    levels |= {f"mask/{emotion}": _effort(about["mask"], emotion) for emotion in EMOTIONS if "mask" in about}
    if "conditions" in about:
        levels |= {f"condition/{name}": about["conditions"].get(name, 0.0) for name in CUED_CONDITIONS}
    return _addressed(who, levels)


def stage_levels(status: Mapping[str, Any]) -> Levels:
    levels = {name: status[name] for name in ("speed", "paused") if name in status}
    levels |= {"record": status["recording"]["on"]} if "recording" in status else {}
    levels |= {"loop": status["replay"]["loop"]} if "replay" in status else {}
    return _addressed(STAGE, levels)


def _felt(about: Mapping[str, Any], emotion: str) -> float:
    """Summed as the tick will, so that a fader that was just moved stays where it was put."""
    if "feelings" not in about:
        return float(about["emotions"].get(emotion, 0.0))
    return 1.0 - math.prod(1.0 - float(f["intensity"]) for f in about["feelings"] if f["emotion"] == emotion)


def _effort(mask: Mapping[str, Any] | None, emotion: str) -> float:
    return float(mask["effort"]) if mask and (mask["emotion"] or emotion) == emotion else 0.0


def _addressed(subject: str, levels: Mapping[str, float]) -> Levels:
    return {f"/{ROOT}/{subject}/{end}": round(float(level), DECIMALS) + 0.0 for end, level in levels.items()}
