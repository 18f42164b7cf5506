"""The settings of a placement network, which choose its features."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from silvergold_agents.afterstate.inputs.counts_v0 import COUNTS, USUAL_SIZES
from silvergold_agents.afterstate.inputs.patterns import RING_CLASSES, RING_PATTERNS
from silvergold_agents.frozen.placement_v0.details import DETAIL_ROWS
from silvergold_agents.frozen.placement_v0.features import FROM_CARDS, LASTING, RECORD, encode_turns
from silvergold_agents.frozen.placement_v0.inputs import PlacementFeatures
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields

_PATTERN_CLASSES = {
    "symmetric": RING_CLASSES,
    "plain": np.arange(RING_PATTERNS, dtype=np.int32),
    "none": np.zeros(RING_PATTERNS, np.int32),
}


@dataclasses.dataclass(frozen=True)
class PlacementSettings:
    """The size and the inputs of a placement network."""

    width: int = 32  # of a move's vector; a multiple of 32
    game_width: int = 64
    critic_width: int = 64  # a multiple of 32
    trunk_layers: int = 0  # residual 3x3 layers over the island
    patterns: str = "symmetric"  # the 3x3 surroundings of cells: shared over the eight symmetries, `plain`, or `none`
    coverage: bool = True  # the counts that ask which cards could cover which cells
    details: bool = False  # a closer look at each wanted cell and each goal
    features: str = "placement-v0"  # stored files name it

    def __post_init__(self) -> None:
        vars(self).update(
            width=fields.whole_number(self.width, "width", WIDTH, 1024),
            game_width=fields.whole_number(self.game_width, "game_width", 1, 4096),
            critic_width=fields.whole_number(self.critic_width, "critic_width", WIDTH, 1024),
            trunk_layers=fields.whole_number(self.trunk_layers, "trunk_layers", 0, 16),
            patterns=fields.choice(self.patterns, "patterns", _PATTERN_CLASSES),
            coverage=fields.truth(self.coverage, "coverage"),
            details=fields.truth(self.details, "details"),
            features=fields.choice(self.features, "features", [RECORD["name"]]),
        )
        for key in ("width", "critic_width"):
            if getattr(self, key) % WIDTH:
                raise ValueError(f"{key} must be a multiple of {WIDTH}, not {getattr(self, key)}")

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        return cls(**fields.keyed(given, "settings", [field.name for field in dataclasses.fields(cls)]))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of the first release lacks the later settings."""
        vars(self).update(vars(type(self)(**state)))

    @property
    def pattern_count(self) -> int:
        """The rows of a table of patterns: the 3x3 ones, and then the details."""
        return int(_PATTERN_CLASSES[self.patterns].max()) + 1 + DETAIL_ROWS * self.details

    @property
    def game_scale(self) -> np.ndarray:
        """1 for each of a game's features, or 0 if these settings hide it."""
        return (self.coverage | ~FROM_CARDS).astype(np.float32)

    @property
    def move_scale(self) -> np.ndarray:
        """What brings a move's changes near 1."""
        changes = [count.usual_change for count in COUNTS]
        return (self.game_scale[: len(changes)] / changes).astype(np.float32)

    @property
    def lasting_scale(self) -> np.ndarray:
        """`game_scale`, with 0 for the features that a move outdates without saying how."""
        return self.game_scale * LASTING

    @property
    def change_scale(self) -> np.ndarray:
        """What brings a move's changes into the units of a game's first features."""
        return self.lasting_scale[: len(COUNTS)] / USUAL_SIZES


def encode(observations: np.ndarray, masks: np.ndarray, rules: Rules, settings: PlacementSettings) -> PlacementFeatures:
    """The features of the moves that the masks allow."""
    classes = _PATTERN_CLASSES[settings.patterns]
    return encode_turns(observations, masks, rules, classes, settings.details)
