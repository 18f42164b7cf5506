"""Parts of the project that need one of its extras."""

import importlib.util

_MODULES = {
    "train": ("torch", "sb3_contrib", "tensorboard", "matplotlib"),
    "play": ("fastapi", "uvicorn", "platformdirs"),
    "cluster": ("distributed",),
}


def require(extra: str, purpose: str, only: str | None = None) -> None:
    """Refuse, with the install command, unless an extra (or `only` one module of it) is installed."""
    for module in [only] if only else _MODULES[extra]:
        if importlib.util.find_spec(module) is None:
            command = f'pip install ".[{extra}]"'
            raise ValueError(
                f"{purpose} needs {module}, from the {extra!r} extra. In the project's folder, run: {command}"
            )
