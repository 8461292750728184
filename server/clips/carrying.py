"""Clips in their stored form, for whatever takes them to another process or a later run."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from common.errors import UserError
from server.base.files import keep_upload, uploads_folder
from server.clips.registry import clip_with_id, readmit

StoredForms = dict[str, bytes]  # by id


def stored_forms(ids: Iterable[str]) -> StoredForms:
    """Nothing is copied, so the tick may ask. One that is not here fails when it is cued, as it would now."""
    return {clip.id: clip.data for clip in map(clip_with_id, sorted(ids)) if clip}


def readmit_all(forms: Mapping[str, bytes]) -> None:
    """It waits for the importer, so not on the tick."""
    for id, data in forms.items():
        readmit(id, data)


def kept_clip_path(id: str) -> Path:
    return uploads_folder() / id


def keep_clip(id: str) -> str:
    """As `keep` does an avatar."""
    if not (clip := clip_with_id(id)):
        raise UserError(f'The clip "{id}" is not on this server.')
    return keep_upload(kept_clip_path(id), clip.data)
