"""The game in OpenSpiel: its own tests and algorithms, and what an information state may know."""

import collections
import itertools
import json
import pickle
import random

import numpy as np
import pyspiel
import pytest
import scipy.stats
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts

import silvergold_env as sg
import silvergold_env.openspiel
from silvergold_env.game import history
from tabletop import PLAYERS, island, small_rules

OWN_RULES = {
    "small": small_rules(),
    "small-choose": small_rules(hand_rule="choose"),
    "small-collect": small_rules("collect"),
    # After the first move only a dot fits, so under `choose` a strike shows a hand without one.
    "cramped": sg.Rules(
        hand_rule="choose",
        shapes={"dot": "#"},
        deck={"dot": 3, "I2": 6, "X5": 3},
        goals={"star": 3},
        islands=[island("aaa")],
    ),
    "race": sg.Rules(deck={"I2": 7, "I3": 2, "X5": 3}, goals={"star": 3}, islands=[island("aaa")]),
}


@pytest.fixture
def load(tmp_path):
    def load_game(rules="standard", players=2, **params):
        if rules in OWN_RULES:
            (path := tmp_path / f"{rules}.yaml").write_text(json.dumps(OWN_RULES[rules].to_dict()))
            rules = str(path)
        return pyspiel.load_game("python_silvergold", {"players": players, "rules": rules, **params})

    return load_game


def states_of(game, seed=0):
    """Play at random. Yields the state at every node."""
    state, chooser = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield state
        weights = [chance for _, chance in state.chance_outcomes()] if state.is_chance_node() else None
        state.apply_action(chooser.choices(state.legal_actions(), weights)[0])
    yield state


def after_cards(game, cards, rules=sg.PRESETS["standard"]):
    state = game.new_initial_state()
    for card in cards.split():
        state.apply_action(list(rules.cards).index(card))
    return state


def knowledge(state, seat):
    return state.information_state_string(seat), state.observation_string(seat), state.observation_tensor(seat)


@pytest.mark.parametrize(
    ("rules", "players"), [*zip(sg.PRESETS, (2, 1, 3, 4, 2), strict=True), *(("small", each) for each in PLAYERS)]
)
def test_it_passes_openspiels_random_simulation_test(load, rules, players):
    pyspiel.random_sim_test(load(rules, players), num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("rules", ["standard", "small", "small-choose", "small-collect"])
def test_it_is_the_environments_game_with_the_deck_that_chance_chose(load, rules, players):
    own_rules = sg.Rules.load(OWN_RULES.get(rules, rules))
    for seed in range(1 if rules == "standard" else 4):
        game = load(rules, players, seed=seed)
        states = [state.clone() for state in states_of(game, seed)]
        cards = [list(own_rules.cards)[step.action] for step in states[-1].full_history() if step.player < 0]
        left = collections.Counter(own_rules.deck) - collections.Counter(cards)
        start = sg.Game(players, own_rules, seed).to_dict()
        for seat, player in enumerate(start["players"]):
            player["hand"] = cards[3 * seat : 3 * seat + 3]
        start["drawn"], *start["deck"] = [*cards[3 * players :], *left.elements()]
        env = sg.env(players=players, rules=own_rules)
        env.reset(options={"game": sg.Game.from_dict(start)})
        for state, action in zip(states, [*states[-1].history(), None], strict=True):
            if not state.is_chance_node():
                assert state.legal_actions() == env.unwrapped.game.legal_actions()
                for seat in range(players):
                    assert state.observation_tensor(seat) == env.unwrapped.game.observe(seat).ravel().tolist()
                if action is not None:
                    env.step(action)
        assert states[-1].returns() == pytest.approx(list(env.rewards.values()))
        assert len(cards) <= game.max_chance_nodes_in_history()


def test_a_cards_chance_is_its_share_of_the_deck(load):
    state = after_cards(load(), "V5 V5 I2")
    chances = {state.action_to_string(outcome): chance for outcome, chance in state.chance_outcomes()}
    left = {**sg.PRESETS["standard"].deck, "V5": 0, "I2": 2}
    assert chances == {card: copies / 47 for card, copies in left.items() if copies}


def test_a_player_knows_its_own_hand_and_the_drawn_card_and_no_other(load):
    game = load()
    state, other_hand, other_card = (
        after_cards(game, f"I2 I3 L3 {cards}") for cards in ("O4 T4 S4 X5", "V5 W5 I2 X5", "O4 T4 S4 U5")
    )
    assert knowledge(state, 0) == knowledge(other_hand, 0)
    for seat, other in ((1, other_hand), (0, other_card), (1, other_card)):
        assert all(one != another for one, another in zip(knowledge(state, seat), knowledge(other, seat), strict=True))
    state.apply_action(action := next(action for action in state.legal_actions() if action // 512 == 2))
    assert state.information_state_string(1).splitlines() == [
        "seat 1 knows:",
        *(f"seat 0 takes a card into slot {slot}" for slot in (1, 2, 3)),
        *(f"seat 1 takes {card} into slot {slot}" for slot, card in enumerate(("O4", "T4", "S4"), 1)),
        "seat 0 draws X5",
        f"seat 0 places I3, action {action}",
    ]


@pytest.mark.parametrize(
    ("rules", "players"), [("standard", 2), ("small", 1), ("small", 3), ("small-choose", 2), ("small-choose", 4)]
)
def test_resampling_keeps_all_that_a_player_knows_and_changes_the_rest(load, rules, players):
    sampler, changed = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), 0
    for step, state in enumerate(states_of(load(rules, players), seed=1)):
        seat = step % players
        other = state.resample_from_infostate(seat, sampler)
        assert knowledge(other, seat) == knowledge(state, seat)
        assert (other.current_player(), other.returns()) == (state.current_player(), state.returns())
        changed += other.history() != state.history()
    assert changed > 5 if players > 1 else not changed


def test_resampling_reads_no_hidden_card(load):
    game = load()
    states = [after_cards(game, f"I2 I3 L3 {hand} X5") for hand in ("O4 T4 S4", "V5 W5 I2")]
    assert len({str(state.resample_from_infostate(0, random.Random(0).random)) for state in states}) == 1


def test_under_choose_a_strike_shows_that_no_card_in_the_hand_did_fit(load):
    state = after_cards(load("cramped"), "I2 I2 X5 I2 I2 X5 I2", OWN_RULES["cramped"])
    numbers = list(OWN_RULES["cramped"].cards).index
    for action in (0, numbers("I2"), 0, numbers("X5")):
        state.apply_action(action)
    uniform = random.Random(0).random

    def cards_of_seat_0():
        return {card for _ in range(30) for card in state.resample_from_infostate(1, uniform).position().hand(0)}

    assert cards_of_seat_0() == {"dot", "I2", "X5"}
    state.apply_action(sg.STRIKE)
    state.apply_action(numbers("dot"))
    assert cards_of_seat_0() == {"I2", "X5"}


def test_every_deal_that_the_constraints_allow_is_equally_likely():
    cards, possible, uniform = list("aabbbcd"), dict(enumerate(map(set, ("abcd", "ab", "bc", "a")))), random.Random(0)
    ways = collections.Counter(
        deal
        for deal in itertools.permutations(cards, len(possible))
        if all(card in possible[place] for place, card in enumerate(deal))
    )
    deals = (history._deal(cards, possible, uniform.random) for _ in range(4000))
    met = collections.Counter(tuple(deal[place] for place in possible) for deal in deals)
    expected = [4000 * count / ways.total() for count in ways.values()]
    assert met.keys() == ways.keys() and scipy.stats.chisquare([met[deal] for deal in ways], expected).pvalue > 0.01


def test_openspiels_ismcts_plays_a_whole_game_in_every_seat(load):
    game, rng = load("small-choose", 3), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 8, random_state=rng)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state))
    returns = state.returns()
    assert [seat for seat in range(3) if returns[seat] == max(returns)] == state.position().winners()


def test_openspiels_ismcts_finds_the_one_move_that_completes_the_goal(load):
    game, rng, sampler = load("race"), np.random.RandomState(0), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    state = after_cards(game, "I2 I3 I2 I2 I2 X5 I2", OWN_RULES["race"])
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 100, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, sampler))  # its own has no seed
    assert len(state.legal_actions()) == 7
    assert state.action_to_string(bot.step(state)) == "place I3 from slot 2 on a1 b1 c1"


def test_openspiels_learning_environment_gives_the_planes(load):
    step = rl_environment.Environment(load(players=3)).reset()
    planes = np.reshape(step.observations["info_state"][0], sg.observation_space(3).shape)
    assert sg.Game.from_observation(planes).legal_actions() == step.observations["legal_actions"][0]


def test_a_pickled_game_or_state_goes_on_alike(load):
    game = load("small", 3, seed=5)
    *_, end = states = [state.clone() for state in states_of(game)]
    *_, end_of_copy = states_of(pickle.loads(pickle.dumps(game)))
    assert end_of_copy.position() == end.position()
    for state in (states[4], states[12], end):
        copied = pickle.loads(pickle.dumps(state))
        for action in end.history()[len(copied.history()) :]:
            copied.apply_action(action)
        assert (str(copied), copied.returns()) == (str(end), end.returns())
        assert knowledge(copied.resample_from_infostate(0, random.Random(0).random), 0) == knowledge(end, 0)


def test_bad_input_is_refused_with_its_cause_and_changes_nothing(load):
    for cause, params in {"players": {"players": 5}, "no preset": {"rules": "standrad"}, "seed": {"seed": -1}}.items():
        with pytest.raises(ValueError, match=cause):
            load(**params)
    dealing, playing = after_cards(load(), "V5 V5"), after_cards(load(), "I2 I3 L3 O4 T4 S4 X5")
    for state, action, cause in ((dealing, 11, "no V5"), (dealing, 13, "from 0 to 12"), (playing, 2048, "X5 fits")):
        before = str(state), state.history()
        with pytest.raises(ValueError, match=cause):
            state.apply_action(action)
        assert (str(state), state.history()) == before
    with pytest.raises(ValueError, match="a chance node has no position"):
        dealing.position()
    with pytest.raises(ValueError, match="player"):
        playing.resample_from_infostate(2, random.random)
    with pytest.raises(ValueError, match="one player's own hand"):
        load().make_py_observer(pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.ALL_PLAYERS))
