"""What every kind of config shares: finding its file, and settings that take values as people type them."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo

from silvergold_env.io import fields, files

Reader: TypeAlias = Callable[[Any, str], Any]  # of a value and its key, as in `silvergold_env.io.fields`


class Settings(pydantic.BaseModel):
    """A frozen section of a config. A mistake in it raises a `ValueError` of one line, which names the key.

    A setting may be an int or a float with `Field(ge=, le=)`, a bool, a str, a `Literal` or a section, or one of those
    or None. Any other is `Annotated[TYPE, read(reader)]`.
    """

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True)

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**self._prepared(plain(given)))
        except pydantic.ValidationError as error:
            raise first_mistake(error) from None

    @classmethod
    def of(cls, given: Any, what: str = "it") -> Self:
        """From a mapping. None gives every default."""
        if isinstance(given, cls):
            return given
        given = fields.mapping({} if given is None else given, what)
        return cls(**{text(key, "a key"): value for key, value in given.items()})

    @classmethod
    def _prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What was given, with the keys spelled as they are declared."""
        return fields.keyed(given, "it", cls.model_fields)

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        field = cls.model_fields[key := str(info.field_name)]
        has_a_reader = any(isinstance(each, pydantic.PlainValidator) for each in field.metadata)
        return value if has_a_reader else _read_as(field, value, key)


def first_mistake(error: pydantic.ValidationError) -> ValueError:
    mistake = error.errors()[0]
    ours = mistake.get("ctx", {}).get("error")
    return ours if isinstance(ours, ValueError) else ValueError(": ".join(map(str, (*mistake["loc"], mistake["msg"]))))


def _read_as(field: FieldInfo, value: Any, key: str) -> Any:
    kind: Any = field.annotation
    if type(None) in get_args(kind):
        if value is None:
            return None
        kind = get_args(kind)[0]
    low = next((each.ge for each in field.metadata if hasattr(each, "ge")), None)
    high = next((each.le for each in field.metadata if hasattr(each, "le")), math.inf)
    if get_origin(kind) is Literal:
        return fields.choice(value, key, get_args(kind))
    if isinstance(kind, type) and issubclass(kind, Settings):
        with fields.within(key):
            return kind.of(value)
    readers = {int: whole(low or 0, high), float: real(low, high), bool: fields.truth, str: text}
    return readers[kind](value, key) if kind in readers else value


def read(reader: Reader) -> pydantic.PlainValidator:
    """The annotation of a setting that has a reader of its own."""
    return pydantic.PlainValidator(lambda value, info: reader(value, info.field_name))


def whole(low: int, high: float = math.inf) -> Reader:
    return functools.partial(fields.whole_number, low=low, high=high)


def real(low: float | None = None, high: float = math.inf) -> Reader:
    def read_real(value: Any, key: str) -> float:
        if (number := fields.real_number(value, key)) > high or (low is not None and number < low):
            wanted = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise ValueError(f"{key} must be {wanted}, not {number}")
        return number

    return read_real


def text(value: Any, key: str) -> str:
    return fields.label(os.fspath(value) if isinstance(value, os.PathLike) else value, key, longest=4096)


def several(reader: Reader, least: int = 1) -> Reader:
    """One value or a list of them, as a tuple."""
    return lambda value, key: tuple(
        reader(item, key)
        for item in fields.sequence(value if isinstance(value, list | tuple) else [value], key, least, 64)
    )


def plain(value: Any) -> Any:
    """With dicts and lists in place of other containers, such as OmegaConf's."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes | tuple | range)
    return [plain(item) for item in value] if is_list else value


def guessed(value: Any) -> Any:
    """A setting with no default to say what it is. YAML leaves every value as text."""
    if isinstance(value, Mapping):
        return {key: guessed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [guessed(item) for item in value]
    if not isinstance(value, str):
        return value
    if fields.match(value, ("true", "false")):  # a bare `no` may as well be a name
        return fields.truth(value, "it")
    with contextlib.suppress(ValueError):
        number = fields.real_number(value, "it")
        return int(number) if number.is_integer() and "." not in value else number
    return value


def split_format(data: Any, newest: int) -> tuple[int | None, dict[str, Any]]:
    """The format of a stored config, or None for a typed one, and its settings."""
    settings = plain(fields.mapping(data, "a config"))
    numbers = [settings.pop(key) for key in list(settings) if fields.match(key, ["format"])]
    return fields.format_number(numbers[0], newest) if numbers else None, settings


def shipped_configs(folder: str = "") -> dict[str, Path]:
    place = Path(str(resources.files("silvergold_training.configs"))) / folder
    return {path.stem: path for path in sorted(place.glob("*.yaml"))}


def find_config(config: Any, folder: str = "") -> Path:
    """The file that the user named, or the shipped config of that name in a folder of `configs`."""
    if not isinstance(config, str | os.PathLike):
        raise ValueError(f"a config must be a mapping, a name or a path, not {fields.quote(config)}")
    path, shipped = files.expanded(config), shipped_configs(folder)
    if not path.is_file() and (name := fields.match(str(config).removesuffix(".yaml"), shipped)):
        return shipped[name]
    if not path.exists() and not path.suffix:
        raise ValueError(f"no config or file is named {fields.quote(str(config))}; {fields.suggest(config, shipped)}")
    return path
