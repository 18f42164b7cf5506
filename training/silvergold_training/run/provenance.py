"""What a result was made with."""

import contextlib
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from silvergold_env.engine.jit.cores import usable_cores

_LIBRARIES = ("silvergold", "torch", "stable-baselines3", "sb3-contrib", "numba", "numpy")


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in _LIBRARIES}}


def _processor() -> str:
    """On Linux `platform.processor` is empty, or names only the architecture."""
    with contextlib.suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()


def machine() -> dict[str, Any]:
    return {"system": f"{platform.system()} {platform.machine()}", "processor": _processor(), "cores": usable_cores()}
