import json
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import silvergold_env as sg
from contestants import First, Illegal, Last, Raises
from silvergold_agents import resolve
from silvergold_agents.arena import AgentError, play_deals, play_games, play_match, shares
from silvergold_agents.arena.games import rotations


def play_one_by_one(game, agents):
    game = game.clone()
    while not game.is_over:
        game.play(agents[game.to_move].act(game.observe(game.to_move)[None], game.action_mask()[None])[0])
    return game.scores()


def test_batched_play_gives_the_scores_of_games_played_one_by_one():
    games = [sg.Game(3, "choose", seed) for seed in range(12)]
    agents = [First(), Last(), First()]
    played = play_games(games, agents)
    assert agents[1].asked[0] == 12
    assert played.moves.tolist() == [sum(agent.asked) for agent in agents]
    assert played.scores.tolist() == [play_one_by_one(game, agents) for game in games]
    assert not any(game.is_over for game in games)


def test_a_deals_scores_are_listed_by_agent_whatever_the_seat():
    first, last = First(), Last()
    scores = play_deals([first, last, last], [5, 6])
    game = sg.Game(3, seed=6)
    for rotation in range(3):
        seats = [first if seat == rotation else last for seat in range(3)]
        assert scores[1, rotation, 0] == play_one_by_one(game, seats)[rotation]


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_each_deal_gives_everyone_every_seat_and_six_deals_every_order_equally(players):
    places = rotations(players, range(6))
    assert (np.sort(places, axis=1) == np.arange(players)[:, None]).all()
    orders = Counter(map(tuple, places.reshape(-1, players)))
    assert len(orders) == [1, 2, 6, 24][players - 1]
    assert len(set(orders.values())) == 1


def test_a_tie_is_shared():
    assert shares([[3, 1, 3], [0, 0, 0], [-5, -2, -9]]).tolist() == [[0.5, 0, 0.5], [1 / 3] * 3, [0, 1, 0]]


@pytest.mark.parametrize("players", [2, 3])
def test_rotation_cancels_all_luck_between_equal_agents(players):
    match = play_match([First() for _ in range(players)], games=30, players=players)
    for agent in match.agents:
        assert agent.share == pytest.approx(1 / players)
        assert agent.low < agent.share < agent.high
        assert agent.elo == 0


@pytest.mark.slow
def test_a_round_robin_ranks_the_ladder_and_keeps_the_order_given():
    match = play_match(["greedy", "random", "heuristic"], games=100)
    greedy, random, heuristic = match.agents
    assert [table.lineup for table in match.tables] == [(0, 1), (0, 2), (1, 2)]
    assert [agent.name for agent in match.agents] == ["greedy", "random", "heuristic"]
    assert {agent.games for agent in match.agents} == {200}
    assert random.high < greedy.low < greedy.high < heuristic.low
    assert random.elo < greedy.elo < greedy.elo_high < heuristic.elo_low
    assert greedy.share == pytest.approx(np.mean([table.agents[0].share for table in match.tables[:2]]))
    scores = match.tables[2].scores
    assert match.tables[2].agents[1].margin == pytest.approx((scores[..., 1] - scores[..., 0]).mean())
    assert match.tables[2].agents[1].mean_score == pytest.approx(scores[..., 1].mean())


def test_a_seed_repeats_and_other_seeds_and_the_tuning_half_do_not():
    def scores(**options):
        return play_match(["random", "random"], games=8, **options).tables[0].scores.tolist()

    assert scores() == scores(seed=0)
    assert scores() != scores(seed=1)
    assert scores() != scores(purpose="tuning")
    assert any(deal[0] != deal[1][::-1] for deal in scores()), "two entrants of one name share a seed"


def test_the_last_agent_takes_the_spare_seats():
    match = play_match(["heuristic", "random"], games=10, players=4)
    assert (match.games, match.deals, match.tables[0].lineup) == (12, 3, (0, 1, 1, 1))
    assert match.agents[0].share + 3 * match.agents[1].share == pytest.approx(1)
    assert match.agents[0].low > 1 / 4
    assert match.timings[1].moves > 2 * match.timings[0].moves


def test_solo_agents_are_compared_on_the_same_deals():
    match = play_match({"a": First(), "b": Last(), "a again": First()}, games=10, players=1)
    games = [sg.Game(1, seed=seed) for seed in sg.evaluation_seeds(10)]
    for standing, agent in zip(match.agents, [First(), Last(), First()], strict=True):
        assert standing.games == 10
        assert standing.mean_score == pytest.approx(np.mean([play_one_by_one(game, [agent]) for game in games]))
        assert standing.score_low < standing.mean_score < standing.score_high
    assert sum(agent.share for agent in match.agents) == pytest.approx(1)
    assert match.agents[0].elo == match.agents[2].elo


@pytest.mark.parametrize("players", [1, 2])
def test_one_agent_on_one_deal_is_still_valid_json(players):
    report = json.loads(json.dumps(play_match(["random"], games=1, players=players).to_dict(), allow_nan=False))
    assert report["agents"][0]["share"] == 1 / players
    limits = [report["agents"][0][key] for key in ("score_low", "score_high", "margin_low", "margin_high")]
    assert limits == [-52, 52, -104 * (players - 1), 104 * (players - 1)]


def test_results_and_replays_say_what_each_name_stood_for(tmp_path):
    agents = play_match(["greedy", First()], games=2, replays=tmp_path).to_dict()["agents"]
    expected = [{"agent": "greedy-v0", "digest": resolve("greedy-v0").digest}, {"agent": None, "digest": None}]
    assert [{key: agent[key] for key in ("agent", "digest")} for agent in agents] == expected
    assert [sg.Replay.load(path).details["agents"] for path in sorted(tmp_path.iterdir())] == [expected, expected[::-1]]


@pytest.mark.parametrize("purpose", ["report", "tuning"])
def test_replays_hold_every_game_on_the_evaluation_deals(tmp_path, purpose):
    match = play_match(["greedy", "random", "heuristic"], 6, 3, seed=4, purpose=purpose, replays=tmp_path / "new")
    replays = [sg.Replay.load(path) for path in sorted((tmp_path / "new").iterdir())]
    seeds = np.repeat(sg.evaluation_seeds(2, 4, purpose), 3).tolist()
    assert [replay.details["seed"] for replay in replays] == list(map(str, seeds))
    for replay, seed, scores in zip(replays, seeds, match.tables[0].scores.reshape(6, 3).tolist(), strict=True):
        assert replay.start.to_dict() == sg.Game(3, seed=seed).to_dict()
        assert replay.final().is_over
        by_name = dict(zip(replay.players, replay.final().scores(), strict=True))
        assert [by_name[agent.name] for agent in match.agents] == scores
    with pytest.raises(ValueError, match="already holds the replays"):
        play_match(["random"], 2, replays=tmp_path / "new")


def test_an_agent_that_raises_is_traced_to_its_one_game_in_a_batch():
    seeds = sg.evaluation_seeds(200)
    game = sg.Game(seed=seeds[7])
    game.play(game.legal_actions()[0])

    class Fussy(First):
        def act(self, observations, masks):
            if (observations == game.observe(1)).all(axis=(1, 2, 3)).any():
                raise KeyError("no idea")
            return super().act(observations, masks)

    message = f"agent 'Fussy' failed at move 2 of the deal with seed {seeds[7]}, in seat 1: it raised KeyError"
    with pytest.raises(AgentError, match=message) as raised:
        play_match([First(), Fussy()], games=400)
    assert isinstance(raised.value.__cause__, KeyError)


class Answers:
    def __init__(self, answer):
        self.answer = answer

    def act(self, observations, masks):
        masks[:] = 1  # must not make the answer legal
        return self.answer


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Illegal(), r"action \d+ \(.*\) is illegal"),
        (Raises(), r"it raised KeyError\('no idea'\) \(.*contestants.py, line \d+\)"),
        (Answers([2048]), "action 2048 .* is illegal"),
        (Answers([-1]), "an action must be an integer from 0 to 2048, not -1"),
        (Answers([2**16 + 27]), "an action must be an integer from 0 to 2048"),
        (Answers([27.0]), "act must return 1 integers, not float64"),
        (Answers(None), "act must return 1 integers"),
    ],
)
def test_a_bad_move_stops_the_match_with_name_seed_and_move(agent, cause):
    place = f"agent 'mine' failed at move 1 of the deal with seed {sg.evaluation_seeds(1)[0]}, in seat 1: "
    with pytest.raises(AgentError, match=re.escape(place) + cause):
        play_match({"mine": agent, "other": "random"}, games=2, rules=sg.Rules(first_player=1))


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ([], {}, "at least one agent"),
        ("greedy", {}, "agents must be a list"),
        (["gredy"], {}, "did you mean 'greedy'"),
        ([3], {}, "an agent must be a name"),
        ([lambda: None], {}, "'<lambda>' cannot be built: TypeError"),
        ([lambda **options: None], {}, "has no act"),
        ([lambda **options: First()], {"workers": 2}, "cannot be sent to workers"),
        ([First()], {"workers": 2}, "give its name or a factory"),
        (["random"], {"games": 0}, "games must be"),
        (["random"], {"players": 5}, "players must be"),
        (["random"], {"workers": 0}, "workers must be"),
        (["random"], {"purpose": "final"}, "unknown purpose"),
        (["random"], {"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "not both"),
        (["random"], {"replays": __file__}, "is a file"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(agents, options, message):
    with pytest.raises(ValueError, match=message):
        play_match(agents, **options)


def test_importing_the_arena_loads_nothing_heavy():
    code = "import sys, silvergold_agents.arena; print({'torch', 'distributed', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_anchor_has_an_elo_of_0_and_joins_the_match_if_it_must():
    free = play_match(["random", "greedy", "heuristic"], 40)
    for agents, anchor in (["random", "greedy"], "heuristic"), (["random", "greedy", "heuristic"], "heuristic-v0"):
        match = play_match(agents, 40, anchor=anchor)
        *others, zero = match.agents
        assert (zero.elo, zero.elo_low, zero.elo_high, match.to_dict()["anchor"]) == (0, 0, 0, "heuristic")
        expected = [agent.elo - free.agents[2].elo for agent in free.agents[:2]]
        assert [agent.elo for agent in others] == pytest.approx(expected, abs=0.02)


def test_agents_that_never_met_are_rated_through_those_that_they_did():
    match = play_match(["random", "greedy", "heuristic"], 40, pairs=[(2, 1), (0, 1)], anchor="greedy")
    assert [table.lineup for table in match.tables] == [(2, 1), (0, 1)]
    alone = play_match(["heuristic", "greedy"], 40, anchor="greedy").agents[0]
    assert match.agents[0].elo < 0 and match.agents[2].elo == pytest.approx(alone.elo, abs=0.02)


def test_pairs_that_leave_two_groups_apart_are_refused_before_any_game():
    with pytest.raises(ValueError, match="pairs must link every agent"):
        play_match(["random"] * 4, 2, pairs=[(0, 1), (2, 3)], progress=lambda *_: pytest.fail("it began"))
