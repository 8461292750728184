"""The frames of every clip, in one array that all stages and threads share and the tick only reads."""

import threading
from typing import Any, NamedTuple

import numpy as np

from motion.clips.frames import ClipFacts, ClipFrame, PreparedClip

FIRST_ROOM_FRAMES = 4096


class LoadedClip(NamedTuple):
    key: int
    first_frame: int  # in the store. It differs from process to process, so nothing saved relies on it.
    facts: ClipFacts


class ClipStore:
    """It only grows, so the tick may go on reading while another thread adds."""

    def __init__(self) -> None:
        self.frames: np.ndarray[Any, Any] = np.zeros(FIRST_ROOM_FRAMES, ClipFrame.dtype)
        self.used_frames = 0
        self.clips: dict[int, LoadedClip] = {}
        self._adding = threading.Lock()

    def add(self, key: int, clip: PreparedClip) -> LoadedClip:
        """`key` is from 1 to 2**63 - 1, and always stands for the same clip."""
        with self._adding:
            if key not in self.clips:
                start, end = self.used_frames, self.used_frames + len(clip.frames)
                frames = self.frames
                # Copied as bytes, for which NumPy lets other threads run.
                if end > len(frames):
                    frames = np.zeros(2 * end, ClipFrame.dtype)
                    frames[:start].view(np.uint8)[:] = self.frames[:start].view(np.uint8)
                frames[start:end].view(np.uint8)[:] = clip.frames.view(np.uint8)
                self.frames, self.used_frames = frames, end
                self.clips[key] = LoadedClip(key, start + 1, clip.facts)
            return self.clips[key]

    def frames_of(self, clip: LoadedClip) -> np.ndarray[Any, Any]:
        return self.frames[clip.first_frame :][: clip.facts.frames]


STORE = ClipStore()
