"""What every kind of config shares: finding its file, and fields that check what they are given."""

import contextlib
import dataclasses
import functools
import math
import os
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, Self, TypeAlias

from silvergold_env.io import fields, files

Reader: TypeAlias = Callable[[Any, str], Any]


def setting(default: Any, read: Reader) -> Any:
    return dataclasses.field(default=default, metadata={"read": read})


def whole(low: int, high: float = math.inf) -> Reader:
    return functools.partial(fields.whole_number, low=low, high=high)


def real(low: float = -math.inf, high: float = math.inf) -> Reader:
    def read(value: Any, key: str) -> float:
        if not low <= (number := fields.real_number(value, key)) <= high:
            raise ValueError(
                f"{key} must be {f'at least {low}' if high == math.inf else f'from {low} to {high}'}, not {number}"
            )
        return number

    return read


def one_of(*names: str) -> Reader:
    return functools.partial(fields.choice, names=names)


def text(value: Any, key: str) -> str:
    return fields.label(os.fspath(value) if isinstance(value, os.PathLike) else value, key, longest=4096)


def optional(read: Reader) -> Reader:
    return lambda value, key: None if value is None else read(value, key)


def several(read: Reader, least: int = 1) -> Reader:
    """One value or a list of them, as a tuple."""
    return lambda value, key: tuple(
        read(item, key)
        for item in fields.sequence(value if isinstance(value, list | tuple) else [value], key, least, 64)
    )


def section(kind: Any) -> Reader:
    def read(value: Any, key: str) -> Any:
        with fields.within(key):
            return value if isinstance(value, kind) else kind(**fields.keyed(value or {}, "it", vars(kind())))

    return read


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


class Checked:
    """Passes each field of a frozen dataclass through its reader."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            vars(self)[field.name] = field.metadata["read"](getattr(self, field.name), field.name)

    @classmethod
    def _from_settings(cls, data: Any, newest_format: int) -> Self:
        for key, value in fields.mapping(data, "a config").items():
            if fields.match(key, ["format"]):  # first, since a newer format may have keys that are unknown here
                fields.format_number(value, newest_format)
        names = [field.name for field in dataclasses.fields(cls)]  # type: ignore[arg-type]
        given = fields.keyed(data, "a config", ["format", *names])
        return cls(**{key: value for key, value in given.items() if key != "format"})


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
