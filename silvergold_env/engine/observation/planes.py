"""The terms in which a layout describes its planes."""

from typing import NamedTuple


class Plane(NamedTuple):
    """A run of planes of one kind."""

    name: str
    size: int
    high: int
    meaning: str


class Entry(NamedTuple):
    """A run of numbers in a table plane, which is read row by row as 64 numbers."""

    name: str
    start: int
    size: int
    meaning: str


def starts(planes: tuple[Plane, ...]) -> list[int]:
    """The index at which each run starts, and then the total."""
    return [sum(plane.size for plane in planes[:index]) for index in range(len(planes) + 1)]


def one_by_one(planes: tuple[Plane, ...], prefix: str = "") -> list[Plane]:
    """Runs of planes as single planes, each with its own name."""
    return [
        plane._replace(name=prefix + plane.name + (f"_{index}" if plane.size > 1 else ""), size=1)
        for plane in planes
        for index in range(plane.size)
    ]
