"""Reading the files that people write."""

from pathlib import Path

from server.stage.cues import CueError

MAX_FILE_BYTES = 50_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CueError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into scenes.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CueError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CueError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
