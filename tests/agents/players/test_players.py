import random

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import play_deals, play_games, shares
from silvergold_agents.moves.heuristic_v0 import WEIGHTS
from silvergold_agents.players.monte_carlo import SearchAgent
from tabletop import PLAYERS, after, covering, player, positions_of, small_rules, typed_game

QUICK = ["random", "greedy", "casual", "heuristic", "ppo-v0", "ppo", "planes"]
ANALYSTS = ["search", "ppo-v0", "master-v0", "ppo", "master"]
EVERYONE = [*QUICK, "search", "master-v0", "master"]


def turn(game):
    return game.observe(game.to_move), game.action_mask()


def move_of(agent, game):
    observation, mask = turn(game)
    return int(agent.act(observation[None], mask[None])[0])


def match(one, other, deals, players=2, rules="standard"):
    agents = [silvergold_agents.load(name, players, rules) for name in (one, *[other] * (players - 1))]
    return play_deals(agents, sg.evaluation_seeds(deals, purpose="tuning"), rules)


def with_other_hidden_cards(game, seed):
    data = game.to_dict()
    places = [(data["deck"], index) for index in range(len(data["deck"]))]
    for seat, entry in enumerate(data["players"]):
        places += [(entry["hand"], slot) for slot in range(3) if seat != game.to_move and entry["hand"][slot]]
    cards = [pile[index] for pile, index in places]
    random.Random(seed).shuffle(cards)
    for (pile, index), card in zip(places, cards, strict=True):
        pile[index] = card
    return sg.Game.from_dict(data)


@pytest.mark.parametrize("name", [name for name in EVERYONE if "-" not in name])
def test_a_name_without_a_version_is_the_newest(name):
    game = after(9)
    newest = f"{name}-v{int(name in ('ppo', 'master'))}"
    assert newest == max(each for each in silvergold_agents.names() if each.startswith(f"{name}-v"))
    agents = silvergold_agents.load(name), silvergold_agents.load(f" {newest.upper()}")
    assert type(agents[0]) is type(agents[1]) and move_of(agents[0], game) == move_of(agents[1], game)


@pytest.mark.filterwarnings("ignore::silvergold_agents.UntrainedRulesWarning")
@pytest.mark.parametrize("name", EVERYONE)
@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("goal_rule", ["cover", "collect"])
def test_every_agent_plays_legally_under_users_own_rules(name, players, goal_rule):
    rules = small_rules(goal_rule, hand_rule=["reserve", "choose", "drawn"][players % 3])
    games = [sg.Game(players, rules, seed) for seed in range(20 if name in QUICK else 1)]
    played = play_games(games, [silvergold_agents.load(name, players, rules)] * players)
    assert played.moves.min() > 0


@pytest.mark.parametrize("name", EVERYONE)
def test_an_agent_keeps_to_a_narrowed_mask(name):
    observation, mask = turn(after(4))
    allowed = np.flatnonzero(mask)[[3, -2]]
    narrowed = np.isin(np.arange(sg.ACTIONS), allowed)
    assert silvergold_agents.load(name).act(observation[None], narrowed[None])[0] in allowed


@pytest.mark.parametrize("name", EVERYONE)
def test_bad_arrays_are_refused_with_the_cause(name):
    agent, (observation, mask) = silvergold_agents.load(name), turn(after(4))
    with pytest.raises(ValueError, match=r"observation\[None\]"):
        agent.act(observation, mask)
    with pytest.raises(ValueError, match="masks must be"):
        agent.act(observation[None], mask[None, :100])
    with pytest.raises(ValueError, match="mask 1 allows no action"):
        agent.act(np.stack([observation] * 2), np.stack([mask, 0 * mask]))
    assert agent.act(observation[None][:0], mask[None][:0]).shape == (0,)


@pytest.mark.filterwarnings("ignore::silvergold_agents.UntrainedRulesWarning")
@pytest.mark.parametrize("name", QUICK)
def test_nonsense_that_passes_the_checks_still_gives_an_allowed_action(name):
    rng, real = np.random.default_rng(0), turn(after(4))[0]
    observations = rng.integers(-128, 128, (60, 27, 8, 8), dtype=np.int8)
    masks = rng.random((60, sg.ACTIONS)) < 0.05
    observations[:, -5:-1] = real[-5:-1]
    for checked in (*range(13, 20), 25):  # the cards' numbers, and whose turn it is
        observations[:, -1, checked // 8, checked % 8] = real[-1].flat[checked]
    assert masks[np.arange(60), silvergold_agents.load(name).act(observations, masks)].all()


@pytest.mark.parametrize("name", ["search", "master-v0", "master"])
def test_a_search_survives_any_numbers_in_the_tables(name):
    """`make test-bounds` shows that it stays inside its arrays as well."""
    rng, game = np.random.default_rng(0), after(24)
    tables = [index for index, plane in enumerate(sg.observation_planes(2)) if plane.high > 1]
    agent, mask = silvergold_agents.load(name), game.action_mask()
    for _ in range(12):
        planes = game.observe(game.to_move)
        for _ in range(8):
            planes[rng.choice(tables)].flat[rng.integers(29)] = rng.choice([-128, 0, 1, 2, 16, 127])
        try:
            assert mask[agent.act(planes[None], mask[None])]
        except ValueError as refusal:
            assert "observation" in str(refusal)


@pytest.mark.parametrize("name", ["heuristic", "ppo", "search", "master"])
def test_an_answer_does_not_depend_on_other_games_or_on_the_array_type(name):
    agent = silvergold_agents.load(name)
    observations, masks = map(np.stack, zip(*(turn(after(moves)) for moves in (8, 13, 18)), strict=True))
    together = agent.act(observations, masks)
    backwards = agent.act(observations[::-1].astype(np.float32), masks[::-1].astype(bool))
    assert together.tolist() == backwards[::-1].tolist()


@pytest.mark.parametrize("name", ["search", "master"])
def test_search_gives_the_same_advice_whatever_the_hidden_cards_are(name):
    agent, game = silvergold_agents.load(name), after(12)
    others = [with_other_hidden_cards(game, seed) for seed in range(2)]
    assert all(other.to_dict()["deck"] != game.to_dict()["deck"] for other in others)
    assert all(agent.analyse(*turn(other)) == agent.analyse(*turn(game)) for other in others)


@pytest.mark.parametrize("name", ANALYSTS)
def test_analysis_begins_with_the_agents_own_move_and_gives_distinct_moves(name):
    agent, game = silvergold_agents.load(name), after(6)
    advice = agent.analyse(*turn(game), top=4)
    chances = [each.chance for each in advice]
    assert advice[0].action == move_of(agent, game)
    assert len({each.action for each in advice} & set(game.legal_actions())) == 4
    assert 0 <= min(chances) <= max(chances) <= 1


@pytest.mark.parametrize("name", ["ppo-v0", "ppo-v1"])
def test_each_move_gets_its_own_chance_in_whichever_order_they_come(name):
    agent, (observation, mask) = silvergold_agents.load(name), turn(after(14))
    advice = agent.analyse(observation, mask, top=5)
    alone = [agent.analyse(observation, np.arange(sg.ACTIONS) == each.action)[0] for each in advice]
    assert advice == alone and [each.chance for each in advice] != sorted(
        (each.chance for each in advice), reverse=True
    )


@pytest.mark.parametrize("name", ANALYSTS)
def test_analysis_is_exact_on_the_last_move(name):
    game = typed_game(player("aa../b..."), player("a."), drawn="I2", deck=[])
    agent, (observation, mask) = silvergold_agents.load(name), turn(game)
    best, wasted = covering(game, "a1 b1"), covering(game, "c2 d2")
    only = [np.arange(sg.ACTIONS) == action for action in (best, wasted)]
    assert agent.analyse(observation, only[0]) == [(best, 1.0, 1.0)]
    assert agent.analyse(observation, only[1]) == [(wasted, 0.0, -3.0)]
    with pytest.raises(ValueError, match="illegal"):
        agent.analyse(observation, 1 - mask)


def test_random_is_uniform():
    game = typed_game(player("a..."), drawn="I2")
    observation, mask = turn(game)
    actions = silvergold_agents.load("random").act(np.tile(observation, (3000, 1, 1, 1)), np.tile(mask, (3000, 1)))
    assert np.bincount(actions) == pytest.approx([1000] * 3, abs=100)


def test_greedy_takes_the_largest_gain_and_breaks_ties_at_random():
    agent = silvergold_agents.load("greedy")
    for game in positions_of(sg.Game(seed=5)):
        gains = {}
        for action in game.legal_actions():
            (tried := game.clone()).play(action)
            gains[action] = tried.scores()[game.to_move]
        if gains:
            assert gains[move_of(agent, game)] == max(gains.values())
    game = typed_game(player("a..b"), drawn="I2")
    assert {move_of(agent, game) for _ in range(40)} == {covering(game, "a1 b1"), covering(game, "c1 d1")}


def test_the_heuristic_does_not_wall_in_a_symbol():
    game = typed_game(player("aaaa"), drawn="I2")
    assert move_of(silvergold_agents.load("heuristic", 1), game) != covering(game, "b1 c1")


def test_the_heuristic_spends_a_hand_card_for_points_on_its_last_turn():
    game = typed_game(player("aaa.", hand=["I3"]), drawn="I2", deck=[])
    assert move_of(silvergold_agents.load("heuristic", 1), game) == covering(game, "a1 b1 c1", slot=1)


def test_the_heuristic_averages_at_least_39_8_against_itself():
    assert match("heuristic", "heuristic", 4000).mean() >= 39.8


@pytest.mark.parametrize("rules", WEIGHTS)
@pytest.mark.parametrize("players", PLAYERS)
def test_the_heuristic_outscores_greedy_everywhere(rules, players):
    own, greedy = (match(name, "greedy", 150, players, rules)[..., 0].mean() for name in ("heuristic", "greedy"))
    assert own > greedy + 0.5


def test_casual_lies_well_between_greedy_and_the_heuristic():
    assert shares(match("casual", "greedy", 500))[..., 0].mean() > 0.8
    assert 0.15 < shares(match("casual", "heuristic", 500))[..., 0].mean() < 0.35


@pytest.mark.slow
def test_a_little_search_beats_the_heuristic():
    agents = [SearchAgent(playouts=256, candidates=4), silvergold_agents.load("heuristic")]
    assert shares(play_deals(agents, sg.evaluation_seeds(100, purpose="tuning")))[..., 0].mean() > 0.58


@pytest.mark.parametrize(
    ("name", "rules", "sum_of_actions"),
    [
        ("random-v0", "standard", 8711995),
        ("greedy-v0", "standard", 8463999),
        ("casual-v0", "standard", 6505930),
        ("heuristic-v0", "standard", 5059627),
        ("heuristic-v0", "rulebook", 7462749),
        ("heuristic-v0", "choose", 7852078),
        ("heuristic-v0", "collect", 4674700),
        ("search-v0", "standard", 28111),
    ],
)
def test_a_released_agent_never_changes(name, rules, sum_of_actions):
    games = [sg.Game(2, rules, seed) for seed in range(2 if name == "search-v0" else 200)]
    played = play_games(games, [silvergold_agents.load(name, 2, rules)] * 2)
    assert played.actions.sum() == sum_of_actions


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("~nobody-at-all/run", "no agent, model file or run folder"),
        ("no/such/run", "no agent, model file or run folder"),
        ("no_such_module:agent", "cannot import no_such_module:agent"),
        ("math:pi", "not a function or a class"),
        ("builtins:dict", "has no act"),
        (7, "must be text or a path"),
    ],
)
def test_a_wrong_name_is_explained(name, cause):
    with pytest.raises(ValueError, match=cause):
        silvergold_agents.load(name)
