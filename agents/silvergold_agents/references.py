"""The user's own code: finding it by `module:name`, and telling its exceptions from the user's mistakes."""

import contextlib
import importlib
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from silvergold_env.io import fields

REFERENCE = r"[^\W\d][\w.]*:[^\W\d][\w.]*"

_TRACEBACK = "_users_traceback"  # an attribute of an exception, and so pickled with it
_NOT_THE_USERS = sys.stdlib_module_names | {
    *("silvergold_env", "silvergold_agents", "silvergold_training", "silvergold_app"),
    *("numpy", "numba", "scipy", "safetensors", "torch", "stable_baselines3", "sb3_contrib", "gymnasium"),
}


@contextlib.contextmanager
def users_code() -> Iterator[None]:
    """Put this around a call of an agent, a reward or a network that may be the user's own.

    An exception goes on unchanged. If it came through code of the user's, `users_traceback` can then tell.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        called = error.__traceback__.tb_next.tb_next  # type: ignore[union-attr]  # below this frame and the caller's
        modules = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in traceback.walk_tb(called)}
        if modules - _NOT_THE_USERS:
            vars(error)[_TRACEBACK] = "".join(traceback.format_exception(type(error), error, called))
        raise


def users_traceback(error: BaseException | None) -> str | None:
    """The traceback of the exception in the user's own code that led to this one, if there was one.

    A command prints it, where it gives any other `ValueError` one line.
    """
    while error is not None and _TRACEBACK not in vars(error):
        error = error.__cause__ or error.__context__
    return None if error is None else vars(error)[_TRACEBACK]


@contextlib.contextmanager
def portable_traceback() -> Iterator[None]:
    """Put this around a worker's job: pickling an exception drops its causes, and `users_traceback` with them."""
    try:
        yield
    except Exception as error:
        if text := users_traceback(error):
            vars(error)[_TRACEBACK] = text
        raise


def describe_exception(error: BaseException) -> str:
    """An exception on one line, with its place."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} ({place.filename}, line {place.lineno})"


def import_named(reference: str) -> Any:
    """The object that `module:name` stands for. The module may be installed, or lie in the current folder."""
    if not isinstance(reference, str) or not re.fullmatch(REFERENCE, reference.strip()):
        raise ValueError(f"{fields.quote(reference)} is not of the form module:name")
    # The `silvergold` command, unlike `python`, does not look in the current folder by itself.
    if not reference.strip().startswith("silvergold_") and (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        with users_code():
            found = pkgutil.resolve_name(reference.strip())
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ValueError(f"cannot import {reference}: {error}") from error
    except Exception as error:
        raise ValueError(f"importing {reference} raised {describe_exception(error)}") from error
    if not callable(found):
        raise ValueError(f"{reference} is not a function or a class")
    return found


def call_named(reference: str, **arguments: Any) -> Any:
    factory = import_named(reference)
    try:
        with users_code():
            return factory(**arguments)
    except TypeError as error:
        wanted = ", ".join(f"{name}=" for name in arguments)
        raise ValueError(f"calling {reference}({wanted}) failed: {error}") from error
    except ValueError:
        raise
    except Exception as error:
        raise ValueError(f"{reference} raised {describe_exception(error)}") from error
