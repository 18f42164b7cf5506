"""The outlines of the symbols, as polygons in a square from -1 to 1 with y downwards."""

import math
from collections.abc import Callable
from typing import TypeAlias

Outline: TypeAlias = tuple[tuple[float, float], ...]

_SMOOTH = 72  # corners of a curve


def _around(corners: int, radius: Callable[[int], float], lower: float = 0.0) -> Outline:
    """Corners at equal angles, clockwise from the top."""
    angles = (math.tau * corner / corners for corner in range(corners))
    return tuple((radius(n) * math.sin(angle), lower - radius(n) * math.cos(angle)) for n, angle in enumerate(angles))


def _curve(point: Callable[[float], tuple[float, float]]) -> Outline:
    return tuple(point(math.tau * step / _SMOOTH) for step in range(_SMOOTH))


def _mirrored(*right_half: tuple[float, float]) -> Outline:
    return (*right_half, *((-x, y) for x, y in reversed(right_half)))


def _heart(angle: float) -> tuple[float, float]:
    height = 13 * math.cos(angle) - 5 * math.cos(2 * angle) - 2 * math.cos(3 * angle) - math.cos(4 * angle)
    return 0.92 * math.sin(angle) ** 3, -0.12 - height / 16.5


def _moon() -> Outline:
    """A disc, less another that lies up and to the right."""
    (bite_x, bite_y), bite = (0.46, -0.3), 0.72
    points = []
    for x, y in _around(_SMOOTH, lambda _: 0.9):
        if math.hypot(x - bite_x, y - bite_y) >= bite:
            points.append((x, y))
    start = max(range(len(points)), key=lambda index: math.dist(points[index - 1], points[index]))
    rim = points[start:] + points[:start]
    first, last = (math.atan2(y - bite_y, x - bite_x) for x, y in (rim[-1], rim[0]))
    angles = (first - (first - last) % math.tau * step / _SMOOTH for step in range(_SMOOTH))
    return (*rim, *((bite_x + bite * math.cos(angle), bite_y + bite * math.sin(angle)) for angle in angles))


NAMED: dict[str, Outline] = {
    "star": _around(10, lambda corner: 0.44 if corner % 2 else 1.02, lower=0.08),
    "triangle": _mirrored((0, -0.84), (0.9, 0.74)),
    "square": _mirrored((0.68, -0.68), (0.68, 0.68)),
    "circle": _around(_SMOOTH, lambda _: 0.76),
    "diamond": _mirrored((0, -1), (0.68, 0), (0, 1)),
    "moon": _moon(),
    "heart": _curve(_heart),
    "crown": _mirrored((0, -0.82), (0.4, -0.04), (0.94, -0.58), (0.72, 0.72)),
}

# For a goal with a name of the user's own, by its place among the goals.
SPARE: tuple[Outline, ...] = (
    _mirrored((0.3, -0.88), (0.3, -0.3), (0.88, -0.3), (0.88, 0.3), (0.3, 0.3), (0.3, 0.88)),  # cross
    _curve(lambda angle: (0.86 * math.sin(angle) * math.sin(angle / 2), -0.92 * math.cos(angle))),  # drop
    ((0.36, -1), (0.16, -0.22), (0.7, -0.22), (-0.36, 1), (-0.16, 0.22), (-0.7, 0.22)),  # bolt
    _around(_SMOOTH, lambda corner: 0.46 + 0.48 * abs(math.cos(3 * math.tau * corner / _SMOOTH))),  # flower
    _mirrored((0.72, -0.84), (0.14, 0), (0.72, 0.84)),  # hourglass
    _mirrored((0, -0.94), (0.82, 0), (0.3, 0), (0.3, 0.86)),  # arrow
    ((-0.66, -0.9), (0.88, -0.34), (-0.36, 0.14), (-0.36, 0.92), (-0.66, 0.92)),  # flag
    _mirrored((0, -0.9), (0.74, -0.66), (0.66, 0.3), (0, 0.96)),  # shield
)
