"""Cues on their way to a server. A clip that is given as a path is uploaded ahead of them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from offbook._http import IMPORT_PATIENCE_S, Http, Request, cue_request
from offbook._types import Cue

EXCERPT_FIELDS = ("animation", "start", "end")


class Posting:
    def __init__(self, cues: Sequence[Cue]) -> None:
        """They are encoded now, since the caller may change its arrays before they go."""
        self._uploads = {index: _upload(cue) for index, cue in enumerate(cues) if _has_local_clip(cue)}
        self._request = cue_request([_by_name(cue) if _has_local_clip(cue) else cue for cue in cues])

    async def send(self, http: Http) -> None:
        request = self._request
        if self._uploads and request.body:
            cues = json.loads(request.body)
            for index, upload in self._uploads.items():
                # By its id, since another may upload a file of that name. Of several, the server asks which.
                if len(clips := (await http.ask(upload))["clips"]) == 1:
                    played = {key: value for key, value in cues[index].items() if key not in EXCERPT_FIELDS}
                    cues[index] = played | {"file": clips[0]["id"]}
            request = cue_request(cues)
        await http.ask(request)


def _has_local_clip(cue: Cue) -> bool:
    return str(cue.get("cue")).lower() == "clip" and isinstance(cue.get("file"), os.PathLike)


def _by_name(cue: Cue) -> Cue:
    return {**cue, "file": Path(cue["file"]).name}


def _upload(cue: Cue) -> Request:
    path = Path(cue["file"])
    query = {"name": path.name} | {key: str(cue[key]) for key in EXCERPT_FIELDS if key in cue}
    return Request("POST", ["clips"], query, path.read_bytes(), IMPORT_PATIENCE_S)
