"""Fetching Piper models from their hub."""

import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from voice.casting import CAST, DEFAULT_PIPER
from voice.models import model_files, voices_folder
from voice.orders import VoiceError

REPOSITORY = "rhasspy/piper-voices"
CATALOGUE = f"https://huggingface.co/{REPOSITORY}"
_MODEL = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w{1,60})-(x_low|low|medium|high)")


def model_for(name: str) -> str:
    """The model that a cast member, `piper:MODEL` or `MODEL` stands for."""
    model = CAST[name].piper.name if name in CAST else name.removeprefix("piper:")
    if not _MODEL.fullmatch(model):
        raise VoiceError(
            f"{name!r} is not a voice that can be installed. Name one of {', '.join(CAST)}, "
            f"or a model such as {DEFAULT_PIPER} from {CATALOGUE}."
        )
    return model


def hub_folder(model: str) -> str:
    """Where the model is in the repository, with the card that gives its licence."""
    return _MODEL.sub(r"\2/\1/\3/\4", model)


def install(model: str, report: Callable[[float], None]) -> None:
    """The model appears whole or not at all. `report` is told the share done."""

    class Reporter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, **__: Any) -> None:
            super().__init__(total=total, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                report(self.n / self.total)

    network, settings = model_files(model)
    # Not from `tempfile`: on Windows, what is made in its folders stays readable only by its maker.
    (partial := voices_folder() / f".partial-{secrets.token_hex(4)}").mkdir(parents=True)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, partial, ignore_errors=True)
        for file in (settings, network):  # a model counts as installed only when both are there
            remote = f"{hub_folder(model)}/{file.name}"
            try:
                fetched = hf_hub_download(REPOSITORY, remote, local_dir=partial, tqdm_class=Reporter)
            except RemoteEntryNotFoundError:
                raise VoiceError(f"There is no model {model}. They are listed at {CATALOGUE}.") from None
            except Exception as error:  # its HTTP client's own errors come through too
                raise VoiceError(
                    f"Could not download {model} ({error.__cause__ or error}). Check the connection, or copy "
                    f"{network.name} and {settings.name} from {CATALOGUE} into {voices_folder()}."
                ) from None
            Path(fetched).replace(file)
