"""Every reader that is fuzzed, by name."""

import random

from tests.fuzzing import clips, cues, made_files, packets, typed_files

READERS = cues.READERS | packets.READERS | typed_files.READERS | made_files.READERS | clips.READERS


def write_input(name, seed, number, folder):
    """The same three give the same input."""
    path = folder / f"input{READERS[name].suffix}"
    path.write_bytes(READERS[name].make(random.Random(f"{name} {seed} {number}")))
    return path
