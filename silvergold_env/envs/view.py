"""What the Gymnasium and Stable-Baselines3 views share: their options as attributes, which `set_attr` reaches."""

from typing import Any

from silvergold_env.envs.learner import LearnerBatch
from silvergold_env.envs.opponents import OpponentLike
from silvergold_env.game.copying import IndependentCopies


class FixedOption:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: Any, owner: type) -> Any:
        return self if view is None else view._games.options[self._name]

    def __set__(self, view: Any, value: Any) -> None:
        raise ValueError(f"{self._name} is fixed when the environment is made: make another with {self._name}=...")


class LearnerView(IndependentCopies):
    """`opponent` and `render_mode` may be set at any time, and the other options never."""

    _games: LearnerBatch

    players = FixedOption()
    rules = FixedOption()
    reward = FixedOption()
    illegal_move = FixedOption()
    seat = FixedOption()
    threads = FixedOption()
    mask_in_observation = FixedOption()

    def set_opponent(self, opponent: OpponentLike) -> None:
        """Change the opponent of every game, from its next move on."""
        self._games.set_opponent(opponent)

    opponent = property(lambda self: self._games.options["opponent"], set_opponent)
    render_mode: Any = property(
        lambda self: self._games.options["render_mode"], lambda self, mode: self._games.set_render_mode(mode)
    )
