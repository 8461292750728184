"""The Windows wheels of Numba, ONNX Runtime and eSpeak need Microsoft's C++ runtime, and do not bring it."""

import ctypes
import sys

LIBRARIES = ("msvcp140.dll", "msvcp140_1.dll")
MISSING = (
    "Error: Offbook needs the Microsoft Visual C++ Redistributable. Install it from "
    "https://aka.ms/vs/17/release/vc_redist.x64.exe, and run this again."
)


def require_cpp_runtime() -> None:
    """Without this, the first import of Numba would fail with "DLL load failed", and name no DLL."""
    if sys.platform == "win32":
        try:
            for library in LIBRARIES:
                ctypes.CDLL(library)
        except OSError:
            sys.exit(MISSING)
