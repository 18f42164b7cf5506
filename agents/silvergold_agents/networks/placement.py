"""The placement network, as a plain `nn.Module`. This is the only module of the package that imports torch."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from silvergold_agents.features.feature_set import PlacementFeatures
from silvergold_agents.features.masks import masks_of
from silvergold_agents.features.placement_settings import PlacementSettings, encode
from silvergold_agents.networks import embedding_bag
from silvergold_agents.networks.placement_numpy import ISLAND_SCALE
from silvergold_agents.references import call_named
from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.rules import Rules, RulesLike

__all__ = ["MoveScores", "PlacementNetwork"]

FORBIDDEN = -1e9  # the logit of a masked action; finite, so that an entropy is never 0 * infinity


class _SumBags(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, keys: np.ndarray, starts: np.ndarray) -> Tensor:
        context.bags, context.shape = (keys, starts), table.shape
        return torch.from_numpy(embedding_bag.sum_bags(table.detach().numpy(), keys, starts))

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, None, None]:
        table = torch.zeros(context.shape)
        keys, starts = context.bags
        embedding_bag.add_to_rows(table.numpy(), keys, starts, gradients.contiguous().numpy())
        return table, None, None


def sum_bags(table: Tensor, keys: np.ndarray, starts: np.ndarray) -> Tensor:
    """For each bag, the sum of the rows `keys[starts[i] : starts[i + 1]]`."""
    if table.device.type == "cpu" and table.dtype == torch.float32:
        return _SumBags.apply(table, keys, starts)
    rows, offsets = (torch.from_numpy(array).to(table.device, torch.int64) for array in (keys, starts))
    return functional.embedding_bag(rows, table, offsets, mode="sum", include_last_offset=True)


class MoveScores(NamedTuple):
    """Logits for the m allowed moves of n games, listed game by game in ascending order of action."""

    games: Tensor  # (m,)
    actions: Tensor  # (m,)
    logits: Tensor  # (m,)
    first_move: np.ndarray  # (n + 1,)
    judge: Callable[[np.ndarray], Tensor]  # the critic's values of some of the moves, given in ascending order

    @property
    def size(self) -> int:
        return len(self.first_move) - 1

    def best(self, amounts: Tensor) -> np.ndarray:
        """In each game, the move with the largest amount."""
        numbers, starts = amounts.detach().cpu().numpy(), self.first_move[:-1]
        peaks = np.repeat(np.maximum.reduceat(numbers, starts), np.diff(self.first_move))
        candidates = np.flatnonzero(~(numbers < peaks))
        return candidates[np.searchsorted(candidates, starts)]

    def values(self) -> Tensor:
        """A turn is worth what its likeliest move is."""
        return self.judge(self.best(self.logits))

    def sum_by_game(self, amounts: Tensor) -> Tensor:
        return amounts.new_zeros(self.size).index_add(0, self.games, amounts)

    def max_by_game(self, amounts: Tensor) -> Tensor:
        return amounts.new_zeros(self.size).scatter_reduce(0, self.games, amounts, "amax", include_self=False)

    def log_probabilities(self) -> Tensor:
        shifted = self.logits - self.max_by_game(self.logits.detach()).index_select(0, self.games)
        return shifted - self.sum_by_game(shifted.exp()).log().index_select(0, self.games)

    def all_logits(self, forbidden: float = FORBIDDEN) -> Tensor:
        logits = self.logits.new_full((self.size, ACTIONS), forbidden)
        return logits.index_put((self.games, self.actions), self.logits)


class _Critic(nn.Module):
    """The value of a move, from the position after it. Every game teaches it about moves that were never tried."""

    lasting: Tensor
    per_change: Tensor

    def __init__(self, settings: PlacementSettings) -> None:
        super().__init__()
        width = settings.critic_width
        self.cards = nn.Parameter(torch.zeros(settings.card_count, width))
        self.patterns = nn.Parameter(torch.zeros(settings.pattern_count, width))
        self.facts = nn.Linear(settings.game_feature_count, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))
        # A reward for the score so far is not to come again.
        self.already_paid = nn.Linear(settings.game_feature_count, 1)
        self.register_buffer("lasting", torch.from_numpy(settings.lasting_scale), persistent=False)
        self.register_buffer("per_change", torch.from_numpy(settings.change_scale), persistent=False)

    def forward(self, inputs: PlacementFeatures, moves: np.ndarray) -> Tensor:
        inputs = inputs.with_only(moves)
        facts, changes = (
            torch.from_numpy(array).to(self.cards.device) for array in (inputs.game_features, inputs.changes)
        )
        patterns = functional.pad(self.patterns[1:], (0, 0, 1, 0)) * ISLAND_SCALE  # row 0 is a cell that is not free
        now = self.facts(facts * self.lasting) + sum_bags(patterns, *inputs.all_cells())
        after = sum_bags(now, *inputs.own_game()) + sum_bags(
            torch.cat([self.cards, patterns, -patterns]), inputs.keys, inputs.first_key
        )
        after = torch.addmm(after, changes, (self.facts.weight[:, : len(self.per_change)] * self.per_change).T)
        return (self.head(after) + self.already_paid(facts)[inputs.game_of_move]).squeeze(1)


class PlacementNetwork(nn.Module):
    """Scores each allowed move by what it changes, where a plain output layer would learn 2,049 actions apart.

    One network serves any number of players. `settings` are those under `network` in a training config.
    """

    game_scale: Tensor
    move_scale: Tensor

    def __init__(self, rules: RulesLike = "standard", **settings: Any) -> None:
        super().__init__()
        self.rules, self.settings = Rules.load(rules), PlacementSettings(**settings)
        width, game_width, counts = self.settings.width, self.settings.game_width, self.settings.move_feature_count
        self.cards = nn.Parameter(0.1 * torch.randn(self.settings.card_count, width))
        self.patterns = nn.Parameter(torch.zeros(self.settings.pattern_count, width))
        self.move_layer = nn.Parameter(torch.randn(counts, width) / counts**0.5)
        self.shortcut = nn.Parameter(torch.zeros(counts))
        self.game_layer = nn.Linear(self.settings.game_feature_count + width, game_width)
        self.game_to_moves = nn.Linear(game_width, 2 * width)
        self.trunk = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(self.settings.trunk_layers))
        self.critic = _Critic(self.settings)
        self.register_buffer("game_scale", torch.from_numpy(self.settings.game_scale), persistent=False)
        self.register_buffer("move_scale", torch.from_numpy(self.settings.move_scale), persistent=False)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(n, planes, 8, 8) and (n, 2049) -> logits (n, 2049), hugely negative where masked, and values (n,)."""
        scores = self.score_moves(observations, masks)
        return scores.all_logits(), scores.values()

    def score_moves(self, observations: Tensor | np.ndarray, masks: Tensor | np.ndarray | None = None) -> MoveScores:
        """The same for the allowed moves alone, which is faster. Without masks, the legal moves are allowed."""
        planes = _as_array(observations)
        inputs = encode(
            planes, masks_of(planes, self.rules) if masks is None else _as_array(masks), self.rules, self.settings
        )
        facts, changes, game_of_move, actions = (
            torch.from_numpy(array).to(self.cards.device)
            for array in (inputs.game_features, inputs.changes, inputs.game_of_move, inputs.actions)
        )
        island = sum_bags(self.patterns, *inputs.all_cells())
        game = self.game_layer(torch.cat([facts * self.game_scale, island * ISLAND_SCALE], dim=1)).relu()
        # The game shifts each move's vector, and says how to read a logit off it.
        shift, reading = self.game_to_moves(game).chunk(2, dim=1)
        own_game = inputs.own_game()
        vectors = sum_bags(torch.cat([self.cards, self.patterns, -self.patterns]), inputs.keys, inputs.first_key)
        vectors = torch.addmm(vectors + sum_bags(shift, *own_game), changes, self.move_layer * self.move_scale[:, None])
        if self.trunk:
            vectors = vectors + sum_bags(self._run_trunk(inputs.cell_patterns), *inputs.covered_cells())
        vectors = vectors.relu()
        logits = (vectors * sum_bags(reading, *own_game)).sum(dim=1) + changes @ (self.shortcut * self.move_scale)
        return MoveScores(game_of_move, actions, logits, inputs.first_move, functools.partial(self.critic, inputs))

    def _run_trunk(self, cell_patterns: np.ndarray) -> Tensor:
        cells = sum_bags(self.patterns, cell_patterns.ravel(), np.arange(cell_patterns.size + 1))
        cells = cells.view(-1, SIDE, SIDE, self.settings.width).permute(0, 3, 1, 2)
        for layer in self.trunk:
            cells = cells + layer(cells.relu())
        return cells.permute(0, 2, 3, 1).reshape(-1, self.settings.width)


def _as_array(values: Tensor | np.ndarray) -> np.ndarray:
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else np.asarray(values)


def score_moves(network: nn.Module, observations: Tensor | np.ndarray, masks: Tensor | np.ndarray | None) -> MoveScores:
    """The allowed moves' logits from our network or from a user's own."""
    if type(network).forward is PlacementNetwork.forward:
        return PlacementNetwork.score_moves(network, observations, masks)  # type: ignore[arg-type]
    device = next(network.parameters()).device
    planes = torch.as_tensor(observations).to(device, torch.float32)
    allowed = torch.as_tensor(masks).to(device, torch.bool)
    result = network(planes, allowed)
    if (
        not isinstance(result, tuple)
        or len(result) != 2
        or result[0].shape != allowed.shape
        or result[1].numel() != len(planes)
    ):
        raise ValueError(
            f"{type(network).__name__}.forward must return logits of shape (n, {ACTIONS}) and values of shape (n,)"
        )
    games, actions = allowed.nonzero(as_tuple=True)
    first_move = np.searchsorted(games.cpu().numpy(), np.arange(len(planes) + 1))
    values = result[1].reshape(-1)[games]  # its critic knows turns and not moves, so every move gets the turn's value
    return MoveScores(games, actions, result[0][games, actions], first_move, lambda moves: values[moves])


def build_own_network(reference: str, players: int, rules: Rules) -> nn.Module:
    network = call_named(reference, players=players, rules=rules)
    if not isinstance(network, nn.Module):
        raise ValueError(f"{reference} must return a torch.nn.Module, not {type(network).__name__}")
    return network


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def set_weights(network: nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise ValueError(f"the weights do not fit {type(network).__name__}: {' '.join(str(error).split())}") from None


class Logits:
    """A network as `PolicyAgent` wants it."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        was_training = self.network.training
        with torch.no_grad():
            logits = score_moves(self.network.eval(), observations, masks).all_logits(-torch.inf)
        self.network.train(was_training)
        return logits.cpu().numpy()
