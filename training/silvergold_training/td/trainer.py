"""TD learning by self-play: play greedily by the values of afterstates, learn their λ-returns, and again."""

import numpy as np
import torch
from torch import Tensor, nn

from silvergold_agents.afterstate.network import AfterstateNetwork
from silvergold_agents.afterstate.own_network import ValueNetwork
from silvergold_agents.model_file import ModelFile
from silvergold_agents.outcomes import OUTCOMES
from silvergold_env import ACTIONS
from silvergold_training.ppo.advantages import has_target
from silvergold_training.run.history import Figures
from silvergold_training.run.rewards import Pay
from silvergold_training.run.rollout_trainer import RolloutTrainer
from silvergold_training.td.learners import CompiledLearner, TorchLearner
from silvergold_training.td.loss import lambda_returns, outcomes_of, td_loss
from silvergold_training.td.self_play import SAMPLE
from silvergold_training.td.settings import TD


class TDTrainer(RolloutTrainer[TD]):
    def make_network(self) -> nn.Module:
        network = super().make_network()
        if self.config.network.reference and not isinstance(network, ValueNetwork):
            raise ValueError(
                f"TD learning needs a network that values afterstates, and {self.config.network.name} is no subclass "
                "of silvergold_agents.network.ValueNetwork"
            )
        if isinstance(network, AfterstateNetwork):
            network.drop_policy()
        return network

    def start_from(self, model: ModelFile) -> None:
        super().start_from(model)
        if isinstance(self.network, AfterstateNetwork):
            self.network.drop_policy()

    def make_reward(self) -> Pay:
        """The final scores, from which all three outcomes follow."""
        return lambda step: step.scores * step.done[:, None]

    def play_and_learn(self, seed: int) -> tuple[int, Figures]:
        network = self.network.eval()
        learner: CompiledLearner | TorchLearner
        if isinstance(network, AfterstateNetwork):
            learner = CompiledLearner(network, self.settings, seed)
        else:
            learner = TorchLearner(network)  # type: ignore[arg-type]
        with self.autocast():
            samples, outcomes, seats, done = self._play(learner)
        returns = lambda_returns(outcomes, samples["value"], seats, done, self.settings.td_lambda).reshape(-1, OUTCOMES)
        samples, most_tried = samples.ravel(), samples["tried"].max()

        def loss_of(rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
            some = samples.take(rows.numpy())
            is_tried = np.arange(most_tried) < some["tried"][:, None]
            with self.autocast():
                outputs = learner.outputs(some, is_tried, rows.numpy())
            return td_loss(outputs, returns[rows], some["differences"][:, :most_tried], is_tried)

        figures = self.learn(torch.from_numpy(np.flatnonzero(has_target(seats, done))), loss_of)
        return done.size, figures | self.games.take_figures()

    def _play(self, learner: CompiledLearner | TorchLearner) -> tuple[np.ndarray, ...]:
        """A rollout. Its samples and seats have one more turn, whose values the last moves learn from."""
        games, moves = self.games, self.settings.moves
        samples, seats = np.zeros((moves + 1, len(games)), SAMPLE), np.zeros((moves + 1, len(games)), np.int64)
        final_scores, done = np.zeros((moves, len(games), games.players)), np.zeros((moves, len(games)), bool)
        observations, masks = (np.zeros((len(games), *each), np.int8) for each in (games.observation_shape, [ACTIONS]))
        games.seat_opponents()
        for move in range(moves + 1):
            games.write_turns(observations, masks, seats[move])
            learner.choose(observations, masks, samples[move], is_played=move < moves)
            if move < moves:
                games.play(samples["actions"][move, :, 0], final_scores[move], done[move])
        outcomes = np.zeros((*final_scores.shape, OUTCOMES))
        outcomes[done] = outcomes_of(final_scores[done], samples["game"][:-1][done])
        return samples, outcomes, seats, done
