"""Model files: weights as safetensors, with their settings in the metadata. Opening one never runs code."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import safetensors.numpy

from silvergold_env.game.positions import read_stored_rules
from silvergold_env.game.rules import VERSION, Rules
from silvergold_env.io import fields, files

FORMAT = 1
MODEL_NAME = "model.safetensors"
MAX_BYTES = 2 * 2**30
KINDS = ("placement", "afterstate", "island", "own")
_METADATA_KEY = "silvergold"
_LENGTH_BYTES = 8

GameSpec = tuple[int, Rules]  # a number of players, and their rules


def write_tensors(path: files.PathLike, tensors: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    arrays = {name: np.require(array, requirements=("C",)) for name, array in tensors.items()}
    files.write_atomically(path, safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(header)}))


def read_tensors(
    path: files.PathLike, newest_format: int, limit: int = MAX_BYTES
) -> tuple[dict[str, np.ndarray], Mapping[str, Any]]:
    """The arrays of a file that `write_tensors` wrote, and its header."""
    with fields.within(path):
        data = files.read_bytes(path, limit)
        try:
            tensors = safetensors.numpy.load(data)
        except (safetensors.SafetensorError, KeyError) as error:
            raise ValueError(f"it is cut off, or is not a safetensors file ({error})") from None
        # safetensors gives the metadata only of a file on disk, which could change between two reads.
        contents = json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")])
        text = (contents.get("__metadata__") or {}).get(_METADATA_KEY)
        if text is None:
            raise ValueError("it is a safetensors file, but silvergold did not write it")
        header = fields.mapping(files.parse_json(text), "its metadata")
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

    def save(self, path: files.PathLike) -> None:
        tables = [{"players": players, "rules": rules.to_dict()} for players, rules in self.trained_for]
        header = {
            "format": FORMAT,
            "kind": self.kind,
            "observation": VERSION,
            "settings": self.settings,
            "trained_for": tables,
        }
        write_tensors(path, self.weights, header)

    @classmethod
    def read(cls, location: files.PathLike, network: str | None = None) -> Self:
        """The model in a file or in a run folder."""
        path = files.expanded(location)
        path = path / MODEL_NAME if path.is_dir() else path
        weights, header = read_tensors(path, FORMAT)
        with fields.within(path):
            if "trained_for" not in header:
                raise ValueError(f"it is not a model; a run folder's model is {MODEL_NAME}")
            if header.get("observation") != VERSION:
                layout = fields.quote(header.get("observation"))
                raise ValueError(f"it reads observation layout {layout}, and this release has layout {VERSION}")
            kind = fields.choice(header.get("kind"), "kind", KINDS)
            settings = fields.mapping(header.get("settings"), "settings")
            tables = [_read_game_spec(table) for table in fields.sequence(header["trained_for"], "trained_for", 1)]
            if kind == "own" and network is None:
                raise ValueError(
                    f"it was trained with the network {fields.quote(settings.get('network'))}, and a file never causes "
                    f"an import. If you trust that code, name it again: {location}@module:name"
                )
            if kind != "own" and network is not None:
                raise ValueError(f"it holds our own network, so leave out {network}")
            if not all(np.isfinite(array).all() for array in weights.values() if kind != "own"):
                raise ValueError("some of its weights are not finite")
        return cls(kind, weights, settings, tables, str(location), network)


def _read_game_spec(value: Any) -> GameSpec:
    table = fields.keyed(value, "trained_for", ("players", "rules"), ("players", "rules"))
    return fields.whole_number(table["players"], "players", 1), read_stored_rules(table["rules"])
