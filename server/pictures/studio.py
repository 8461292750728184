"""Draws posed avatars and the set to images, with the browser stage's own scene and no server."""

import base64
import io
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from common.arrays import Floats
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server.pictures.browser import launch_browser
from server.stage.frame import Event, Thing

if TYPE_CHECKING:
    from PIL.Image import Image

_PAGE_FOLDER = Path(__file__).parents[1] / "page"
# Nothing listens here: Playwright answers the page's requests before they reach the network.
_ORIGIN = "http://127.0.0.1:8759"
_CHANNELS = {"bones": BONES, "face": FACE_CHANNELS}


class PosedBody(NamedTuple):
    avatar: bytes  # a VRM 1.0 file. Each distinct one is loaded once
    pose: np.void


class SetPiece(NamedTuple):
    """One thing of the set, in its place."""

    thing: Thing
    position: Floats  # of the middle of its base
    rotation: Floats


class Camera(NamedTuple):
    """Stage positions in metres, and the vertical field of view."""

    position: tuple[float, float, float]
    target: tuple[float, float, float]
    fov_degrees: float = 20


class StagePicture(NamedTuple):
    """The whole stage at one time."""

    time_s: float
    cut: bool
    events: Sequence[Event]  # since the moment before
    figures: dict[str, PosedBody]  # by actor id
    things: Sequence[SetPiece]


class Shot(NamedTuple):
    """What automatic coverage shows at one moment."""

    camera: Camera
    number: int  # it changes at each cut
    framing: str  # wide, two, over, medium, close or tight
    held: Sequence[str]  # the actors whom it is of


class Studio:
    """Keeps one browser open for many pictures. Entering raises `BrowserMissing` if there is none."""

    def __init__(self) -> None:
        self._avatar_urls: dict[bytes, str] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.browser = stack.enter_context(launch_browser())
            self._page = self.browser.new_page()
            self._page.route("**/*", lambda route: route.abort())
            for name in ("studio.html", "studio.js"):
                self._serve_page_file(name)
            self._page.goto(f"{_ORIGIN}/studio.html")
            self._open = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()
        self._avatar_urls.clear()

    def draw(
        self,
        figures: Sequence[PosedBody],
        camera: Camera,
        size: tuple[int, int],
        things: Sequence[SetPiece] = (),
        subtitle: str = "",
    ) -> "Image":
        """An RGB picture of `size` (width, height) pixels."""
        import PIL.Image

        shot = {
            "channels": _CHANNELS,
            "subtitle": subtitle,
            "figures": [self._describe(figure) for figure in figures],
            "things": [_describe_piece(piece) for piece in things],
            "camera": {
                "position": camera.position,
                "target": camera.target,
                "fovDegrees": camera.fov_degrees,
            },
            "sizePixels": size,
        }
        data_url = self._ask("drawShot", shot)
        png = base64.b64decode(data_url.partition(",")[2])
        return PIL.Image.open(io.BytesIO(png)).convert("RGB")

    def cover(self, moments: Sequence[StagePicture], aspect: float) -> list[Shot]:
        """The desk's automatic coverage of each moment. Each call goes on from the one before."""
        described = [self._describe_moment(moment) for moment in moments]
        return [_shot_from(shot) for shot in self._ask("cover", _CHANNELS, aspect, described)]

    def cover_speaker(self, moment: StagePicture, aspect: float, actor: str) -> Shot:
        """A shot of one actor, from the side that coverage is on. `cover` goes on as it would have."""
        return _shot_from(self._ask("coverSpeaker", _CHANNELS, aspect, self._describe_moment(moment), actor))

    def _ask(self, function: str, *arguments: object) -> Any:
        """One string crosses to the browser much faster than Playwright's encoding of each number."""
        asked = json.dumps(arguments, allow_nan=False, default=lambda numbers: numbers.tolist())
        script = f"asked => {function}(...JSON.parse(asked)).then(JSON.stringify)"
        return json.loads(self._page.evaluate(script, asked))

    def _describe_moment(self, moment: StagePicture) -> dict[str, object]:
        return {
            "timeS": moment.time_s,
            "cut": moment.cut,
            "events": moment.events,
            "figures": [{**self._describe(figure), "id": actor} for actor, figure in moment.figures.items()],
            "things": [_describe_piece(piece) for piece in moment.things],
        }

    def _describe(self, figure: PosedBody) -> dict[str, object]:
        values = {field: figure.pose[field].ravel() for field in ("hips", "rotations", "face", "emotions")}
        return {"avatarUrl": self._serve_avatar(figure.avatar), **values}

    def _serve_page_file(self, name: str) -> None:
        path = _PAGE_FOLDER / name
        if not path.is_file():
            raise FileNotFoundError(f"{path} is not built. Run `npm ci` and `npm run build` in clients/web.")
        # Left to guess, Windows may call a script plain text, which a browser refuses to run.
        content_type = "text/javascript" if path.suffix == ".js" else "text/html"
        self._page.route(
            f"{_ORIGIN}/{name}", lambda route: route.fulfill(path=path, content_type=content_type)
        )

    def _serve_avatar(self, avatar: bytes) -> str:
        if avatar not in self._avatar_urls:
            url = self._avatar_urls[avatar] = f"{_ORIGIN}/{len(self._avatar_urls)}.vrm"
            self._page.route(url, lambda route: route.fulfill(body=avatar))
        return self._avatar_urls[avatar]


def _shot_from(shot: dict[str, Any]) -> Shot:
    camera = Camera(tuple(shot["position"]), tuple(shot["target"]), shot["fovDegrees"])
    return Shot(camera, shot["number"], shot["framing"], shot["held"])


def _describe_piece(piece: SetPiece) -> dict[str, object]:
    return {**piece.thing._asdict(), "position": piece.position, "rotation": piece.rotation}
