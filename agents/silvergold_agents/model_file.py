"""Model files: weights as safetensors, with their settings in the metadata. Opening one never runs code."""

import dataclasses
import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy

from silvergold_agents.code_digest import digest_of
from silvergold_agents.kinds import KINDS, Kind
from silvergold_env.engine.observation.versions import LAYOUTS
from silvergold_env.game.positions import read_stored_rules
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields, files

FORMAT = 1
MODEL_NAME = "model.safetensors"
_METADATA_KEY = "silvergold"
_LENGTH_BYTES = 8
_LONGEST_HEADER = 100_000_000  # safetensors' own limit

GameSpec = tuple[int, Rules]  # a number of players, and their rules


class Objective(NamedTuple):
    """What a model's value predicts: so much for each point and for the outcome, discounted at each of its turns."""

    score: float
    outcome: float
    gamma: float = 1.0

    @classmethod
    def read(cls, given: Any) -> Self:
        table = fields.keyed(given, "objective", cls._fields, ("score", "outcome"))
        return cls(**{key: fields.real_number(number, key) for key, number in table.items()})


def write_tensors(path: files.PathLike, tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    """Save arrays with a JSON header. What `read_tensors` could not read is refused, and the old file stays."""
    with fields.within(f"cannot save {path}"):
        data = _encode(tensors, header)
    files.write_atomically(path, data)


def _encode(tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> bytes:
    arrays = {name: np.require(array, requirements=("C",)) for name, array in tensors.items()}
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8 or name == "__metadata__":
            raise ValueError(f"a file cannot hold the array {fields.quote(name)} of type {array.dtype}")
    fields.whole_number(header.get("format"), "format", 1)
    try:
        data = safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(header, separators=(",", ":"))})
    except safetensors.SafetensorError as error:
        raise ValueError(str(error)) from None
    if _header_length(data) > _LONGEST_HEADER:
        raise ValueError(f"its header is too large: safetensors reads up to {_LONGEST_HEADER:,} bytes")
    return data


def _header_length(data: bytes) -> int:
    return int.from_bytes(data[:_LENGTH_BYTES], "little")


def _read_bytes(path: files.PathLike) -> bytes:
    """A file of any size, once its start shows that it holds tensors."""
    try:
        with files.expanded(path).open("rb") as file:
            start = file.read(_LENGTH_BYTES + 1)
            if start.endswith(b"{") and _header_length(start) <= _LONGEST_HEADER:
                return start + file.read()
    except OSError as error:
        raise ValueError(f"cannot read it: {error.strerror}") from None
    if start.startswith(b"PK\x03\x04"):
        raise ValueError(f"it is a zip, and not a safetensors file. {sb3_advice(path)}")
    raise ValueError("it is cut off, or is not a safetensors file")


def sb3_advice(path: files.PathLike) -> str:
    return (
        f"If Stable-Baselines3 saved it and you trust it, name it as sb3:{path}. "
        "Opening such a zip unpickles it, which can run any code"
    )


def read_tensors(path: files.PathLike, newest_format: int) -> tuple[dict[str, np.ndarray], Mapping[str, Any]]:
    """The arrays of a file that `write_tensors` wrote, and its header."""
    with fields.within(path):
        return _decode(_read_bytes(path), newest_format)


def _decode(data: bytes, newest_format: int) -> tuple[dict[str, np.ndarray], Mapping[str, Any]]:
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError) as error:
        raise ValueError(f"it is cut off, or is not a safetensors file ({error})") from None
    # safetensors gives the metadata only of a file on disk, which could change between two reads.
    contents = json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + _header_length(data)])
    text = (contents.get("__metadata__") or {}).get(_METADATA_KEY)
    if text is None:
        raise ValueError("it is a safetensors file, but silvergold did not write it")
    try:  # the limits on typed JSON do not apply, since a run's own rules and state may exceed them
        header = fields.mapping(json.loads(text), "its metadata")
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"its metadata is not valid JSON: {error}") from None
    fields.format_number(header.get("format"), newest_format)
    return tensors, header


@dataclasses.dataclass(frozen=True, eq=False)
class ModelFile:
    """A model's weights and settings."""

    kind: str
    weights: Mapping[str, np.ndarray]
    settings: Mapping[str, Any]
    trained_for: Sequence[GameSpec]
    name: str = "the model"
    network: str | None = None  # as the user has named it now; never read from the file
    objective: Objective | None = None  # unknown for a reward of the user's own

    @property
    def observation(self) -> int:
        """The version of the planes that it was trained on."""
        return self.trained_for[0][1].version

    @property
    def named_network(self) -> str | None:
        """For a network of the user's own, the `module:Class` that it was trained with."""
        return self.settings.get("network") if KINDS[self.kind].is_own else None

    @functools.cached_property
    def digest(self) -> str:
        """Of its kind, settings and weights, wherever they are stored."""
        arrays = sorted(self.weights.items())
        layout = [self.kind, dict(self.settings), [(name, array.dtype.str, array.shape) for name, array in arrays]]
        return digest_of([json.dumps(layout, sort_keys=True).encode(), *(array.tobytes() for _, array in arrays)])

    def weights_of_shapes(self, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
        """In float32. Kernels index the weights, so each must have just the shape that they expect."""
        for name, shape in shapes.items():
            if name not in self.weights or self.weights[name].shape != shape:
                raise ValueError(f"its weight {name!r} is missing or does not have the shape {shape}")
        return {name: self.weights[name].astype(np.float32) for name in shapes}

    def is_trained_for(self, players: int, rules: Rules) -> bool:
        return any(players == size and play_alike(rules, known) for size, known in self.trained_for)

    def to_bytes(self) -> bytes:
        _check_weights(kind := KINDS[fields.choice(self.kind, "kind", KINDS)], self.weights)
        games = fields.sequence(self.trained_for, "trained_for", 1)
        header = {
            "format": FORMAT,
            "kind": self.kind,
            "observation": self.observation,
            "features": kind.record and kind.record(self.settings),
            "settings": dict(self.settings),
            "trained_for": [{"players": int(players), "rules": rules.to_dict()} for players, rules in games],
            "objective": self.objective and self.objective._asdict(),
        }
        return _encode(self.weights, header)

    def save(self, path: files.PathLike) -> None:
        with fields.within(f"cannot save {path}"):
            data = self.to_bytes()
        files.write_atomically(path, data)

    @classmethod
    def read(cls, location: files.PathLike, network: str | None = None) -> Self:
        """The model in a file or in a run folder."""
        path = files.expanded(location)
        path = path / MODEL_NAME if path.is_dir() else path
        with fields.within(path):
            return cls.from_bytes(_read_bytes(path), str(location), network)

    @classmethod
    def from_bytes(cls, data: bytes, name: str, network: str | None = None) -> Self:
        weights, header = _decode(data, FORMAT)
        if "trained_for" not in header:
            raise ValueError(f"it is not a model; a run folder's model is {MODEL_NAME}")
        if header.get("observation") not in range(len(LAYOUTS)):
            layout = fields.quote(header.get("observation"))
            raise ValueError(f"it reads observation layout {layout}, which this release does not have")
        kind = KINDS[fields.choice(header.get("kind"), "kind", KINDS)]
        settings = fields.mapping(header.get("settings"), "settings")
        games = [_read_game_spec(game) for game in fields.sequence(header["trained_for"], "trained_for", 1)]
        if kind.is_own and network is None:
            raise ValueError(
                f"it was trained with the network {fields.quote(settings.get('network'))}, and a file never causes "
                f"an import. If you trust that code, name it again: {name}@module:name"
            )
        if not kind.is_own and network is not None:
            raise ValueError(f"it holds our own network, so leave out {network}")
        kind.check_record(header.get("features"), settings)
        _check_weights(kind, weights)
        objective = None if header.get("objective") is None else Objective.read(header["objective"])
        return cls(kind.name, weights, settings, games, name, network, objective)


def _check_weights(kind: Kind, weights: Mapping[str, np.ndarray]) -> None:
    if not kind.is_own and not all(np.isfinite(array).all() for array in weights.values()):
        raise ValueError("some of its weights are not finite")


def _read_game_spec(value: Any) -> GameSpec:
    table = fields.keyed(value, "trained_for", ("players", "rules"), ("players", "rules"))
    return fields.whole_number(table["players"], "players", 1), read_stored_rules(table["rules"])


def play_alike(rules: Rules, other: Rules) -> bool:
    """An observation does not show who began."""
    return rules == other or rules.to_dict() | {"first_player": 0} == other.to_dict() | {"first_player": 0}
