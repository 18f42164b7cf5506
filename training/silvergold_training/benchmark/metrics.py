"""The points of a run's curves, and the numbers that an algorithm logs about itself."""

import math
import numbers
from typing import Any

from typing_extensions import TypedDict  # the one that pydantic takes before Python 3.12

from silvergold_env.io import fields

_PARTS = 64  # of the budget, each kept as one point, so that a run's file stays small however often it logs
_MOST_NAMES = 32


class CurvePoint(TypedDict):
    steps: int
    seconds: float
    result: float


class MetricPoint(TypedDict):
    steps: int
    value: float | None


class MetricLog:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._parts: dict[str, dict[int, tuple[int, float, int]]] = {}  # the last step, the values' sum, their count

    def add(self, name: str, value: Any, steps: int) -> None:
        name = fields.label(name, "a metric's name")
        number = value.item() if hasattr(value, "item") and math.prod(value.shape) == 1 else value
        if not isinstance(number, numbers.Real):
            raise ValueError(f"log() takes one number for {name}, not {fields.quote(value)}")
        if name not in self._parts and len(self._parts) == _MOST_NAMES:
            raise ValueError(f"log() takes at most {_MOST_NAMES} names in a run, and {name} is one more")
        parts, part = self._parts.setdefault(name, {}), math.ceil(steps * _PARTS / self._budget)
        _, total, count = parts.get(part, (0, 0.0, 0))
        parts[part] = steps, total + float(number), count + 1

    def points(self) -> dict[str, list[MetricPoint]]:
        """A mean that is not finite is None, since JSON has no NaN."""
        return {
            name: [
                {"steps": steps, "value": total / count if math.isfinite(total) else None}
                for steps, total, count in parts.values()
            ]
            for name, parts in self._parts.items()
        }
