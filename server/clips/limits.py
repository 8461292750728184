"""How much is imported. docs/clip-files.md states these."""

from server.clips.errors import ClipError

MAX_CLIP_FILE_BYTES = 300_000_000
MAX_JOINTS = 10_000
MAX_DEPTH = 200  # of joints within joints
MAX_ANIMATIONS = 1000  # in one file
MAX_CLIP_S = 20 * 60
SLOWEST_RATE, FASTEST_RATE = 1, 120
MAX_HELD_FRAMES = 2_000_000
FARTHEST_M = 10_000.0  # from the origin. Beyond it, a 32-bit float is coarser than a millimetre.
IMPORT_LIMIT_S = 120.0  # for each animation


def check_joint_count(count: int, line: int | None = None) -> None:
    if count > MAX_JOINTS:
        raise ClipError(f"It has more than {MAX_JOINTS:,} joints. Export the character alone.", line)


def check_animation_count(count: int) -> None:
    if count > MAX_ANIMATIONS:
        raise ClipError(f"It has more than {MAX_ANIMATIONS:,} animations. Split it.")


def check_room(frames: int, room_frames: int) -> None:
    if frames > room_frames:
        raise ClipError(f"A server holds {MAX_HELD_FRAMES:,} frames of clips. Restart it for more.")
