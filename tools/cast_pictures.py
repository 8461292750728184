"""Makes the README's pictures of the cast: `uv run python -m tools.cast_pictures`."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from PIL.Image import Image

from server.cues.parsing import parse_cues
from server.pictures.encoding import write_webp
from server.pictures.studio import Camera, PosedBody, SetPiece, Studio
from server.stage.frame import Frame
from server.stage.stage import Stage

DOCS = Path(__file__).parents[1] / "docs"
RATE, FPS, QUALITY = 60, 12, 62
FEELINGS = {"joy": "ada", "distress": "theo", "anger": "kofi", "fear": "mei", "pride": "theo", "shame": "ada"}
LINE_UP_SEED, LINE_UP_AT_S, LINE_UP_SIZE, APART_M = 1, 4.6, (1500, 550), 1.0
STORY = (
    "So we get there at midnight, and the key is *gone*. We look under the mat, behind the wood pile,"
    " everywhere! And then my brother wakes up, walks to the door, and just *opens* it."
)
STORY_SEED, STORY_S, STORY_SIZE = 1, (6.5, 21.0), (760, 440)


def frames_of(cues: list[dict[str, Any]], seed: int, seconds: float) -> list[Frame]:
    stage = Stage(seed, RATE)
    stage.take(parse_cues(cues))
    return [stage.step() for _ in range(round(seconds * RATE))]


def draw(studio: Studio, frame: Frame, camera: Camera, size: tuple[int, int]) -> Image:
    bodies = [
        PosedBody(it.avatar.vrm, pose) for it, pose in zip(frame.cast.members, frame.poses, strict=True)
    ]
    places = zip(frame.cast.things, frame.places, strict=True)
    return studio.draw(
        bodies, camera, size, [SetPiece(it, at["position"], at["rotation"]) for it, at in places]
    )


def line_up(studio: Studio) -> Image:
    cues: list[dict[str, Any]] = []
    for place, (emotion, body) in enumerate(FEELINGS.items()):
        x = APART_M * (place - (len(FEELINGS) - 1) / 2)
        cues += [
            {
                "cue": "enter",
                "actor": emotion,
                "body": body,
                "style": body,
                "position": [x, 0],
                "facing": -12,
            },
            {"cue": "look", "actor": emotion, "target": [x - 0.5, 1.5, 5]},
            {"cue": "feel", "actor": emotion, "emotion": emotion, "intensity": 0.95, "hold": True},
        ]
    camera = Camera((0, 1.5, 9.5), (0, 1.0, 0), 14)
    return draw(studio, frames_of(cues, LINE_UP_SEED, LINE_UP_AT_S)[-1], camera, LINE_UP_SIZE)


def story(studio: Studio) -> Iterator[Image]:
    cues: list[dict[str, Any]] = [
        {"cue": "seat", "name": "stool", "position": [1.5, -0.5], "facing": -50},
        {"cue": "enter", "actor": "kofi", "position": [-1.0, 0], "facing": 45},
        {"cue": "enter", "actor": "ada", "position": [0.45, 0], "facing": -50},
        {"cue": "enter", "actor": "theo", "position": [1.2, -0.2], "facing": -50},
        {"cue": "sit", "actor": "theo", "on": "stool"},
        {"cue": "say", "actor": "kofi", "to": "ada", "text": STORY, "at": 6.5},
        {"cue": "condition", "actor": "ada", "name": "laughing", "at": 16.5},
        {"cue": "feel", "actor": "theo", "emotion": "joy", "intensity": 0.4, "at": 17},
    ]
    frames = frames_of(cues, STORY_SEED, STORY_S[1])[round(STORY_S[0] * RATE) :: RATE // FPS]
    return (draw(studio, frame, Camera((0.2, 1.5, 6.2), (0.2, 0.97, 0), 20), STORY_SIZE) for frame in frames)


def main() -> None:
    with Studio() as studio:
        line_up(studio).save(DOCS / "six_feelings.jpg", quality=88)
        write_webp(story(studio), STORY_SIZE, Fraction(FPS), DOCS / "story.webp", QUALITY)


if __name__ == "__main__":
    main()
