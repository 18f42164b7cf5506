"""Reading the values that people type. Each reader raises a `ValueError` that names the key and the cause."""

import contextlib
import difflib
import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

_LONGEST_QUOTE = 80
_MOST_DIGITS = 30
_TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
_ARABIC_SEPARATORS = str.maketrans({"\u066b": ".", "\u066c": "_", "\u2212": "-"})
_LARGEST_EXACT_FLOAT = 2**53
_POINT_OR_THOUSANDS = re.compile(r"[+-]?[^\D0]\d{0,2}\.\d{3}")
_COMMA = re.compile(r"[+-]?[\d.]*\d[,\u060c][\d,.\u060c]+|.*\u066c(?!\d{3}(?!\d)).*")

# What comes along with pasted text: direction marks, zero-width spaces and the no-break space. The joiners U+200C and
# U+200D are not among them, since they are part of Persian spelling.
UNSEEN = re.compile("[\u00a0\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def as_seen(text: str) -> str:
    """Text as it looks: without invisible marks, and with a space for a no-break space."""
    return text if text.isascii() else UNSEEN.sub("", text.replace("\u00a0", " "))


def quote(value: Any) -> str:
    """A value as a message shows it: on one line, short, and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


@contextlib.contextmanager
def within(place: object) -> Iterator[None]:
    """Put a file's or a key's name before the message of any `ValueError` raised inside."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _decimal(value: Any, key: str) -> Decimal | None:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        return None
    text = as_seen(str(value)).strip()
    if _COMMA.fullmatch(text[:_LONGEST_QUOTE]):
        raise ValueError(
            f"{key} must be one number, and the comma in {quote(text)} could mark thousands, decimals or a list: "
            "write 1500 or 1.5"
        )
    try:
        number = Decimal(text.translate(_ARABIC_SEPARATORS))
    except InvalidOperation:
        return None
    return number if number.is_finite() and number.adjusted() < _MOST_DIGITS else None


def whole_number(value: Any, key: str, low: int = 0, high: float = math.inf) -> int:
    """An integer, also when it is typed as `"12"`, `1_000`, `2e6` or in another script's digits. `1.000` is refused."""
    number = value if type(value) is int else _decimal(value, key)
    if isinstance(value, str) and _POINT_OR_THOUSANDS.fullmatch(text := as_seen(value).strip()):
        raise ValueError(
            f"{key} must be a whole number, and the point in {quote(text)} could mark thousands or decimals: "
            "write it without one"
        )
    if isinstance(value, float) and _LARGEST_EXACT_FLOAT < value <= high < math.inf:
        raise ValueError(f"{key} must be a whole number, and the float {value} has lost its last digits: give them all")
    if number is None or number != int(number) or not low <= int(number) <= high:
        wanted = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{key} must be a whole number {wanted}, not {quote(value)}")
    return int(number)


def real_number(value: Any, key: str) -> float:
    number = _decimal(value, key)
    if number is None:
        raise ValueError(f"{key} must be a number, not {quote(value)}")
    return float(number)


def truth(value: Any, key: str) -> bool:
    if (word := match(str(value), _TRUTHS)) is None:
        raise ValueError(f"{key} must be true or false, not {quote(value)}")
    return _TRUTHS[word]


def label(value: Any, key: str, longest: int = 40) -> str:
    """A short name of the user's own."""
    text = as_seen(value).strip() if isinstance(value, str) else ""
    if not 0 < len(text) <= longest or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise ValueError(f"{key} must be a name of 1 to {longest} printable characters, not {quote(value)}")
    return text


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", as_seen(name)).strip().casefold()


def match(value: Any, names: Iterable[str]) -> str | None:
    """The one of `names` that `value` spells, whatever its letter case, its Unicode form and the spaces around it."""
    if not isinstance(value, str):
        return None
    wanted = _folded(value)
    return next((name for name in names if _folded(name) == wanted), None)


def suggest(value: Any, names: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    spelled = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(str(value)[:_LONGEST_QUOTE].strip().casefold(), spelled, n=1)
    guess = f"did you mean {spelled[nearest[0]]!r}? " if nearest else ""
    return (
        f"{guess}The choices are {', '.join(spelled.values())}"
        if guess
        else f"choose from {', '.join(spelled.values())}"
    )


def choice(value: Any, key: str, names: Iterable[str]) -> str:
    names = tuple(names)
    name = match(value, names)
    if name is None:
        raise ValueError(f"unknown {key} {quote(value)}; {suggest(value, names)}")
    return name


def mapping(value: Any, key: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{key} must be a mapping of names to values, not {quote(value)}")
    return value


def keyed(
    value: Any, what: str, names: Iterable[str], required: Iterable[str] = (), noun: str = "key"
) -> dict[str, Any]:
    """A mapping whose keys are all among `names`, spelled as they are there."""
    names = tuple(names)
    found: dict[str, Any] = {}
    for key, item in mapping(value, what).items():
        name = choice(key, noun, names)
        if name in found:
            raise ValueError(f"{noun} {name!r} is given twice")
        found[name] = item
    for name in required:
        if name not in found:
            raise ValueError(f"{noun} {name!r} is missing from {what}")
    return found


def sequence(value: Any, key: str, low: int = 0, high: float = math.inf) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"{key} must be a list, not {quote(value)}")
    if not low <= len(value) <= high:
        wanted = f"{low}" if low == high else f"at least {low}" if high == math.inf else f"{low} to {high}"
        raise ValueError(f"{key} must have {wanted} entries, not {len(value)}")
    return list(value)


def format_number(value: Any, newest: int) -> int:
    """The number of a stored format, refused if only a later release knows it."""
    number = whole_number(value, "format", 1)
    if number > newest:
        raise ValueError(
            f"format {number} is from a newer release, and this one reads up to {newest}: upgrade silvergold"
        )
    return number
