"""Writing into Minari's folder. A dataset gets its name only once it is whole."""

import contextlib
import io
import itertools
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import minari
from gymnasium import Space
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import METADATA_FILE_NAME, MinariStorage
from minari.namespace import create_namespace
from minari.storage import get_dataset_path

from silvergold_env.io import fields, files

_HDF5_FILE = "main_data.hdf5"
_ROOM_AN_EPISODE, _ROOM_A_STEP = 2**16, 2**13  # bytes: well above what HDF5 takes


def default_name(agent: str) -> str:
    return f"silvergold/{re.sub('[^a-z0-9]+', '-', agent.lower()).strip('-')[-60:] or 'agent'}-v0"


def check_unused(name: str) -> None:
    if not re.fullmatch(r"(\w[\w-]+/)*[\w-]+-v\d+", name):
        raise ValueError(f"a dataset's name looks like silvergold/mine-v0, and {fields.quote(name)} does not")
    if (folder := get_dataset_path(name)).exists():
        raise ValueError(f"the dataset {name} exists already, in {folder}: choose another --name")


def _append(file: Path, data: bytes) -> None:
    with file.open("ab") as opened:
        opened.write(data)


def _empty_hdf5() -> bytes:
    h5py.File(memory := io.BytesIO(), "w", track_order=True).close()
    return memory.getvalue()


def _claim(name: str) -> str:
    """Make the folder of the first free version from this one on. Of two commands that try, only one can."""
    stem, _, first = name.rpartition("-v")
    if namespace := name.rpartition("/")[0]:
        with contextlib.suppress(ValueError):  # it exists
            create_namespace(namespace)
    for version in itertools.count(int(first) + 1):
        with contextlib.suppress(FileExistsError):
            get_dataset_path(name).mkdir()
            break
        name = f"{stem}-v{version}"
    return name


def write_dataset(
    name: str,
    batches: Iterable[Sequence[EpisodeBuffer]],
    spaces: Sequence[Space],
    env: EnvSpec,
    about: Mapping[str, Any],
) -> minari.MinariDataset:
    """Store episodes under this name or, if it is taken by then, under its next free version."""
    with tempfile.TemporaryDirectory(".partial", ".", get_dataset_path()) as hidden:
        data = Path(hidden) / "data"
        try:
            storage = MinariStorage.new(data, spaces[0], spaces[1], env, jpeg_encoding=False)
            _append(data / _HDF5_FILE, _empty_hdf5())
            room, lengths = 0, Counter[int]()
            for episodes in batches:
                # HDF5 crashes when a write fails. So we take the room first; it fills that, and cuts off the rest.
                room = max(room, sum(_ROOM_AN_EPISODE + _ROOM_A_STEP * len(episode) for episode in episodes))
                _append(data / _HDF5_FILE, bytes(room))
                storage.update_episodes(episodes)
                lengths.update({episode.id: len(episode) for episode in episodes if episode.id is not None})
            # Of an episode that came in parts, Minari has counted the last part alone.
            storage.update_episode_metadata([{"total_steps": steps} for steps in lengths.values()], list(lengths))
        except OSError as error:
            raise OSError(error.errno, error.strerror, error.filename or str(get_dataset_path(name))) from error
        metadata = MinariStorage.read_raw_metadata(data) | {**about, "minari_version": minari.__version__}
        folder = get_dataset_path(name := _claim(name))
        try:
            files.write_atomically(data / METADATA_FILE_NAME, json.dumps(metadata | {"dataset_id": name}))
            data.rename(folder / "data")
        finally:
            with contextlib.suppress(OSError):  # it stays unless it is empty
                folder.rmdir()
    return minari.load_dataset(name)
