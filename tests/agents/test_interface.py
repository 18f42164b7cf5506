"""Whatever takes observations and masks gives the right answer, or names the cause."""

import warnings

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents import UntrainedRulesWarning
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.registry import model_of
from tabletop import after, small_rules

READERS = ["greedy", "casual", "heuristic", "ppo", "search", "master"]
HIGH = sg.observation_space(2).high


def turns(rules="standard", moves=(17, 22), players=2):
    games = [after(count, players, rules, seed=count) for count in moves]
    return np.stack([game.observe(game.to_move) for game in games]), np.stack([game.action_mask() for game in games])


def with_one(values, odd, dtype=np.float32):
    values = values.astype(dtype)
    values.flat[-70] = odd
    return values


ALTERED = {
    "divided by the bounds": lambda planes: planes / HIGH,
    "divided, then cast": lambda planes: (planes / HIGH).astype(np.int8),
    "standardised": lambda planes: (planes - planes.mean()) / planes.std(),
    "as an image": lambda planes: (planes / HIGH * 255).astype(np.uint8),
    "doubled": lambda planes: planes * 2,
    "turned": lambda planes: np.rot90(planes, axes=(2, 3)),
    "planes reversed": lambda planes: planes[:, ::-1],
    "NaN": lambda planes: with_one(planes, np.nan),
    "infinity": lambda planes: with_one(planes, np.inf, np.float16),
    "a fraction": lambda planes: with_one(planes, 0.5, np.float64),
    "beyond int8": lambda planes: with_one(planes, 256, np.int64),
}
NOT_MASKS = {
    "0 and -inf": lambda masks: np.where(masks, 0, -np.inf),
    "0 and -1e9": lambda masks: np.where(masks, 0, -1e9).astype(np.float32),
    "0 and -1": lambda masks: masks - 1,
    "1 and -1": lambda masks: 2 * masks - 1,
    "inverted": lambda masks: masks == 0,
    "inverted floats": lambda masks: 1.0 - masks,
    "NaN": lambda masks: with_one(masks, np.nan),
}


@pytest.mark.parametrize("name", READERS)
def test_altered_observations_are_refused(name):
    agent, (observations, masks) = silvergold_agents.load(name), turns()
    for alter in ALTERED.values():
        with pytest.raises(ValueError, match="not scaled, normalised or turned"):
            agent.act(alter(observations), masks)
        if isinstance(agent, silvergold_agents.Analyst):
            with pytest.raises(ValueError, match="not scaled, normalised or turned"):
                agent.analyse(alter(observations)[1], masks[1])


@pytest.mark.parametrize("name", ["random", *READERS])
def test_masks_of_another_convention_are_refused(name):
    agent, (observations, masks) = silvergold_agents.load(name), turns()
    for alter in NOT_MASKS.values():
        with pytest.raises(ValueError, match="1 for a legal action and 0 for any other"):
            agent.act(observations, alter(masks))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.uint8, np.int32, np.int64, ">f4"])
def test_whole_numbers_of_any_type_and_order_are_read(dtype):
    agent, (observations, masks) = silvergold_agents.load("heuristic"), turns(moves=range(12))
    given = [np.asfortranarray(array.astype(dtype)) for array in (observations, masks)]
    assert agent.act(*given).tolist() == agent.act(observations, masks).tolist()


@pytest.mark.parametrize("name", ["heuristic", "casual", "ppo", "search", "master"])
@pytest.mark.parametrize("rules", ["rulebook", "collect"])
def test_an_agent_plays_by_the_rules_that_it_observes(name, rules):
    arrays = turns(rules, (8, 9) if name in ("search", "master") else range(20))
    assert (
        silvergold_agents.load(name).act(*arrays).tolist()
        == silvergold_agents.load(name, 2, rules).act(*arrays).tolist()
    )


@pytest.mark.parametrize("name", READERS)
def test_cards_that_the_agents_rules_lack_or_draw_otherwise_are_refused(name):
    arrays = turns(small_rules(), moves=(0, 1))
    redrawn = sg.Rules.from_dict(small_rules().to_dict() | {"shapes": {"dot": "##/#./#.", "Y5": "#####"}})
    for rules in ("standard", redrawn):
        with pytest.raises(ValueError, match="shape is not in the rules"), warnings.catch_warnings(action="ignore"):
            silvergold_agents.load(name, 2, rules).act(*arrays)


@pytest.mark.parametrize("name", READERS)
def test_the_observation_of_a_seat_that_waits_is_refused(name):
    game = after(4)
    with pytest.raises(ValueError, match="not to move"):
        silvergold_agents.load(name).act(game.observe(1 - game.to_move)[None], game.action_mask()[None])


def test_a_model_warns_when_it_is_asked_about_a_game_that_it_was_not_trained_for(tmp_path):
    ppo = model_of("ppo")
    ModelFile(ppo.kind, ppo.weights, ppo.settings, [(2, sg.Rules())]).save(tmp_path / "model.safetensors")
    agent = silvergold_agents.load(tmp_path)
    with warnings.catch_warnings(action="error"):
        agent.act(*turns())
    with pytest.warns(UntrainedRulesWarning, match="2 players under goal_rule collect"):
        agent.act(*turns("collect"))
    with pytest.warns(UntrainedRulesWarning, match="3 players"):
        agent.act(*turns(players=3))


def test_a_network_that_gives_nan_is_named():
    agent = PolicyAgent(lambda observations, masks: np.where(masks, np.nan, -np.inf), "standard")
    with pytest.raises(ValueError, match="logit of NaN"):
        agent.act(*turns())
