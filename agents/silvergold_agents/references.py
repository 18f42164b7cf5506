"""Objects of the user's own, named as `module:name`."""

import functools
import importlib
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from silvergold_env.io import fields

REFERENCE = r"[^\W\d][\w.]*:[^\W\d][\w.]*"


def describe_exception(error: BaseException) -> str:
    """An exception on one line with its place, since a command shows no traceback."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} ({place.filename}, line {place.lineno})"


def import_named(reference: str) -> Any:
    """The object that `module:name` stands for. The module may be installed, or lie in the current folder."""
    if not isinstance(reference, str) or not re.fullmatch(REFERENCE, reference.strip()):
        raise ValueError(f"{fields.quote(reference)} is not of the form module:name")
    module, _, attribute = reference.strip().partition(":")
    # The `silvergold` command, unlike `python`, does not look in the current folder by itself.
    if not module.startswith("silvergold_") and (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        found = functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ValueError(f"cannot import {reference}: {error}") from None
    except Exception as error:
        raise ValueError(f"importing {reference} raised {describe_exception(error)}") from error
    if not callable(found):
        raise ValueError(f"{reference} is not a function or a class")
    return found


def call_named(reference: str, **arguments: Any) -> Any:
    factory = import_named(reference)
    try:
        return factory(**arguments)
    except TypeError as error:
        wanted = ", ".join(f"{name}=" for name in arguments)
        raise ValueError(f"calling {reference}({wanted}) failed: {error}") from error
    except ValueError:
        raise
    except Exception as error:
        raise ValueError(f"{reference} raised {describe_exception(error)}") from error
