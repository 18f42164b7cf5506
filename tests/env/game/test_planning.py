import copy
import pickle
import weakref
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import silvergold_env as sg
from tabletop import PLAYERS, after, covering, player, position, small_rules, typed_game

ARRAYS = ("observations", "masks", "to_move", "rewards", "done", "final_scores")
GOAL_RULES = ("cover", "collect")


def step_at_random(batch, rng):
    batch.step((batch.masks * (1 + rng.random(batch.masks.shape))).argmax(axis=1))


def played(moves, size=40, players=2, rules="standard", **options):
    batch, rng = sg.GameBatch(size, players, rules, **options), np.random.default_rng(0)
    for _ in range(moves):
        step_at_random(batch, rng)
    return batch


def rows_of(batch):
    """All that can be known of each row."""
    return [
        (
            batch.game(row).to_dict(),
            batch.done[row] and batch.final_game(row).to_dict(),
            [getattr(batch, name)[row].tobytes() for name in ARRAYS],
        )
        for row in range(len(batch))
    ]


def games_of(batch):
    return [batch.game(row) for row in range(len(batch))]


@pytest.mark.parametrize("players", PLAYERS)
def test_gather_copies_games_with_the_results_of_their_last_step(players):
    batch = played(20, players=players, rules=small_rules())
    indices, before = [*range(39, -1, -1), 3, 3], rows_of(batch)
    assert 0 < batch.done.sum() < 40
    copies = batch.gather(indices)
    assert rows_of(copies) == [before[index] for index in indices]
    step_at_random(copies, np.random.default_rng(1))
    assert rows_of(batch) == before


def test_gather_into_some_rows_leaves_the_others():
    source, target = played(9, rules=small_rules()), played(2, 6, rules=small_rules(), seed=1)
    expected = rows_of(target)
    expected[4], expected[1] = rows_of(source)[30], rows_of(source)[7]
    assert source.gather(np.array([30, 7], np.uint8), into=target, at=[4, 1]) is target
    source.gather(np.arange(0), into=target, at=np.arange(0))
    assert rows_of(target) == expected


def test_a_batch_can_gather_into_itself():
    batch = played(20, rules=small_rules())
    before, order = rows_of(batch), np.random.default_rng(0).integers(40, size=40)
    batch.gather(order, into=batch)
    assert rows_of(batch) == [before[index] for index in order]


def test_gathered_games_go_on_as_their_originals_do_on_any_number_of_threads():
    batch = played(3, 8, reward="score", illegal_move="raise", threads=2)
    copies, actions = batch.gather(np.arange(800) % 8), batch.masks.argmax(axis=1)
    batch.step(actions)
    copies.step(np.tile(actions, 100))
    assert batch.rewards.any()
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(copies, name)[-8:], getattr(batch, name))
    with pytest.raises(ValueError, match="illegal"):
        copies.step(copies.masks.argmin(axis=1))


def test_copies_of_one_game_are_followed_by_different_deals():
    copies = played(0).gather([0] * 5)
    copies.reset()
    assert len({game.key() for game in games_of(copies)}) == 5


def test_gather_keeps_the_names_of_a_typed_position():
    named = player("aa..") | {"goals": [{"name": "pearl", "number": 2}]}
    games = [typed_game(player("aa..")), typed_game(named)]
    copies = sg.GameBatch.from_games(games).gather([1, 0], into=sg.GameBatch(2, 1))
    assert [game.to_dict() for game in games_of(copies)] == [game.to_dict() for game in games[::-1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"indices": [0, 1, 5]}, "indices must be from 0 to 4, and 5 is not"),
        ({"indices": [0, 1, -1]}, "indices must be from 0 to 4, and -1 is not"),
        ({"indices": np.array([0, 1, 2**63], np.uint64)}, "indices must be from 0 to 4"),
        ({"indices": [0.0, 1.0, 2.0]}, "indices must be a list of integers"),
        ({"indices": [True, False, True]}, "indices must be a list of integers"),
        ({"indices": [[0, 1, 2]]}, "indices must be a list of integers"),
        ({"indices": 0}, "indices must be a list of integers"),
        ({"indices": [0, 1]}, "2 indices for 3 rows"),
        ({"at": [0, 1]}, "3 indices for 2 rows"),
        ({"at": [0, 1, 3]}, "at must be from 0 to 2, and 3 is not"),
        ({"at": [0, 1, 2], "into": None}, "at needs into"),
        ({"into": "batch"}, "into must be a GameBatch"),
        ({"into": {"players": 3}}, "other players or rules"),
        ({"into": {"rules": "choose"}}, "other players or rules"),
    ],
)
def test_a_bad_gather_is_refused_and_changes_nothing(arguments, cause):
    source, target = played(3, 5), played(1, 3)
    before, arguments = rows_of(target), {"indices": [0, 1, 2], "into": target} | arguments
    if isinstance(arguments["into"], dict):
        arguments["into"] = sg.GameBatch(3, **arguments["into"])
    with pytest.raises(ValueError, match=cause):
        source.gather(**arguments)
    assert rows_of(target) == before


def hidden_cards(game):
    return Counter(game.to_dict()["deck"] + [card for seat in range(game.players) for card in game.hand(seat)])


@pytest.mark.parametrize("players", PLAYERS)
def test_determinize_changes_only_what_a_seat_cannot_see(players):
    batch, seats = played(7, players=players), np.arange(40) % players
    before, seen = games_of(batch), batch.observe(seats)
    batch.determinize(seats, seed=1)
    np.testing.assert_array_equal(batch.observe(seats), seen)
    for row, (old, new) in enumerate(zip(before, games_of(batch), strict=True)):
        assert new != old and hidden_cards(new) == hidden_cards(old)
        np.testing.assert_array_equal(batch.observations[row], new.observe(new.to_move))
        np.testing.assert_array_equal(batch.masks[row], new.action_mask())


def test_determinize_takes_the_movers_view_unless_told_otherwise():
    batch = played(5, players=3)
    seen = batch.observations.copy()
    batch.determinize()
    np.testing.assert_array_equal(batch.observations, seen)


def test_determinize_follows_its_seed_and_not_the_real_hidden_cards():
    batch, other = played(5), played(5)
    other.determinize()
    assert games_of(batch) != games_of(other)
    for each in (batch, other):
        each.determinize(seed=7)
    assert games_of(batch) == games_of(other)
    other.determinize(seed=8)
    assert games_of(batch) != games_of(other)


def test_determinize_leaves_the_following_deals_alone():
    batch, other = played(1), played(1)
    batch.determinize()
    batch.reset()
    other.reset()
    assert games_of(batch) == games_of(other)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_every_order_of_the_hidden_cards_is_equally_likely(rebuilt):
    game = typed_game(player("a.", hand=["O4"]), player("a.", hand=["X5"]), deck=["I2", "I3", "L3"], to_move=1)
    if rebuilt:
        batch = sg.GameBatch.from_observations([game.observe(1)] * 2400)
    else:
        (batch := sg.GameBatch.from_games([game]).gather([0] * 2400)).determinize(seed=0)
    orders = Counter(each.key() for each in games_of(batch))
    assert len(orders) == 24 and stats.chisquare(list(orders.values())).pvalue > 1e-3


@pytest.mark.parametrize(
    "arguments", [{"seats": [0, 2]}, {"seats": [0, -1]}, {"seats": [0]}, {"seats": [0.0, 1.0]}, {"seed": -1}]
)
def test_a_bad_determinize_is_refused_and_changes_nothing(arguments):
    batch = played(3, 2)
    before = rows_of(batch)
    with pytest.raises(ValueError, match=next(iter(arguments))):
        batch.determinize(**arguments)
    assert rows_of(batch) == before


@pytest.mark.parametrize("goal_rule", GOAL_RULES)
@pytest.mark.parametrize("players", PLAYERS)
def test_a_rebuilt_batch_numbers_its_seats_from_the_observer(players, goal_rule):
    rules = small_rules(goal_rule, hand_rule=["reserve", "choose", "drawn"][players % 3])
    batch, rng = played(0, players=players, rules=rules), np.random.default_rng(0)
    for _ in range(25):
        seats = rng.integers(players, size=40)
        rebuilt = sg.GameBatch.from_observations(batch.observe(seats), rules)
        np.testing.assert_array_equal(rebuilt.observe(0 * seats), batch.observe(seats))
        np.testing.assert_array_equal(rebuilt.to_move, (batch.to_move - seats) % players)
        np.testing.assert_array_equal(rebuilt.scores()[:, 0], batch.scores()[np.arange(40), seats])
        np.testing.assert_array_equal(rebuilt.masks[rebuilt.to_move == 0], batch.masks[rebuilt.to_move == 0])
        assert sg.Game.from_dict(rebuilt.game(0).to_dict()) == rebuilt.game(0)
        step_at_random(rebuilt, rng)
        step_at_random(batch, rng)


def test_a_rebuilt_batch_follows_its_seed_whatever_the_array_type():
    planes = played(4).observations.copy()
    locked = planes.copy()
    locked.flags.writeable = False
    forms = planes, locked, planes.astype(np.float32), np.asfortranarray(planes), list(planes)
    first, *others = (games_of(sg.GameBatch.from_observations(form, seed=3)) for form in forms)
    assert others == [first] * 4
    assert games_of(sg.GameBatch.from_observations(planes, seed=4)) != first


def test_rebuilding_in_place_gives_what_a_new_batch_does():
    batch, rules = played(20, rules=small_rules()), small_rules()
    assert batch.done.any()
    expected = rows_of(sg.GameBatch.from_observations(batch.observations, rules, seed=3))
    batch.rebuild(batch.observations, seed=3)
    assert rows_of(batch) == expected


@pytest.mark.parametrize("other", [{"size": 2}, {"size": 3, "players": 3}])
def test_rebuilding_in_place_needs_the_batchs_own_shape(other):
    with pytest.raises(ValueError, match=r"must have shape \(3, 27, 8, 8\)"):
        sg.GameBatch(3).rebuild(sg.GameBatch(**other).observations)


def with_last(planes, last):
    return np.concatenate([planes[:-1], last[None]])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda planes: planes[0], "shape"),
        (lambda planes: planes[:, :-1], "shape"),
        (lambda planes: planes[:0], "shape"),
        (lambda planes: planes.astype(str), "numbers"),
        (lambda planes: planes / 127, "observation"),
        (lambda planes: planes + np.int64(256), "observation"),
        (lambda planes: with_last(planes, planes[0] * np.nan), "observation"),
        (lambda planes: with_last(planes, planes[0] * 0), "observation 2: no game"),
        (lambda planes: with_last(planes, sg.Game(2, "choose").observe(0)), "observation 2: .* pass its rules"),
        (lambda planes: with_last(planes, after(999).observe(0)), "observation 2: the game is over"),
    ],
)
def test_bad_observations_are_refused_with_the_cause_and_change_nothing(spoil, cause):
    spoilt, batch = spoil(played(4, 3).observations), played(1, 3)
    before = rows_of(batch)
    for rebuild in (sg.GameBatch.from_observations, batch.rebuild):
        with pytest.raises(ValueError, match=cause):
            rebuild(spoilt)
    assert rows_of(batch) == before


def accepts(rebuild):
    try:
        return not rebuild().is_over
    except ValueError:
        return False


@pytest.mark.parametrize("goal_rule", GOAL_RULES)
def test_a_batch_accepts_just_the_spoilt_observations_that_a_game_does(goal_rule):
    rules, rng, verdicts = small_rules(goal_rule), np.random.default_rng(0), Counter()
    tables = [index for index, plane in enumerate(sg.observation_planes(2)) if plane.high > 1]
    originals = np.concatenate([played(moves, rules=rules).observations for moves in (3, 8, 13)])
    for planes in originals[rng.integers(len(originals), size=1500)]:
        for _ in range(rng.integers(1, 3)):
            plane = rng.choice(tables) if rng.random() < 0.8 else rng.integers(len(planes))
            planes[plane].flat[rng.integers(29)] = rng.choice([-128, 0, 0, 1, 1, 2, 3, 14, 16, 127])
        verdict = accepts(lambda planes=planes: sg.Game.from_observation(planes, rules))
        assert accepts(lambda planes=planes: sg.GameBatch.from_observations([planes], rules).game(0)) == verdict
        verdicts[verdict] += 1
    assert min(verdicts[True], verdicts[False]) > 150


@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("moves", [0, 9, 999])
def test_every_kind_of_copy_is_equal_and_has_the_same_key(moves, players):
    game = after(moves, players)
    copies = [game.clone(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)), sg.Game.from_dict(game.to_dict())]
    if not game.is_over:
        copies.append(sg.GameBatch.from_games([game]).gather([0], into=played(3, 1, players)).game(0))
    assert all(each == game and each.key() == game.key() for each in copies)


def test_two_orders_of_moves_that_reach_one_position_are_equal():
    games = [typed_game(player("..a/..a/bb.")) for _ in range(2)]
    for game, moves in zip(games, (["a1 b1", "a2 b2"], ["a1 a2", "b1 b2"]), strict=True):
        for cells in moves:
            game.play(covering(game, cells))
    assert games[0] == games[1] and games[0].to_dict() != games[1].to_dict()


def test_games_that_differ_in_one_thing_have_different_keys():
    own, other, deck = player("aa.b", hand=["I3"]), player("a.", hand=["L3"]), ["I2", "O4"]
    positions = [
        position(own, other, deck=deck),
        position(own, deck=deck),
        position(own, other, deck=deck[::-1]),
        position(own, other, deck=deck[:1]),
        position(own, other, deck=deck, drawn="I3"),
        position(own, other, deck=deck, to_move=1),
        position(own, other, deck=deck, hand_rule="choose"),
        position(own | {"hand": [None, "I3"]}, other, deck=deck),
        position(own | {"hand": ["L3"]}, other | {"hand": ["I3"]}, deck=deck),
        position(own, other | {"strikes": 1}, deck=deck),
        position(own, other | {"placed": [["b1"]]}, deck=deck),
        position(own, player(".a", hand=["L3"]), deck=deck),
    ]
    games = list(map(sg.Game.from_dict, positions))
    assert len({game.key() for game in games}) == len(games)
    assert [games.index(game) for game in games] == list(range(len(games)))


def test_games_under_other_rules_are_not_equal():
    one, other = (typed_game(player("a."), drawn="own", shapes={"own": drawing}) for drawing in ("#", "#####"))
    assert one != other and one != one.key()


def test_sets_and_dicts_hold_games_by_identity_even_as_they_change():
    game = sg.Game(seed=0)
    twin = game.clone()
    for notes in ({}, weakref.WeakKeyDictionary()):
        notes[game], notes[twin] = "game", "twin"
        assert game.clone() not in notes
        for each in (game, twin):
            each.play(each.legal_actions()[0])
        assert game == twin and (notes[game], notes[twin]) == ("game", "twin")
