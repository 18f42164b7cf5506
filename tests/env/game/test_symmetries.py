"""`sg.SYMMETRIES`: the game on turned and mirrored islands is the same game."""

import random

import numpy as np
import pytest

import silvergold_env as sg
from tabletop import PLAYERS, covering, player, small_rules, turns, typed_game

# With no symmetry, with only a half turn, with only a diagonal mirror, and as long as the board.
ODD_SHAPES = [
    {"F5": ".##/##./.#.", "Z5": "##./.#./.##", "I8": "########"},
    {"ring": "###/#.#/###", "Q6": "###/##./#..", "R6": "###/###"},
]
RULES = [
    *sg.PRESETS.values(),
    small_rules(),
    *(sg.Rules(shapes=shapes, deck=dict.fromkeys([*shapes, "I2"], 6), land=64) for shapes in ODD_SHAPES),
]


@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.preset or "-".join(rules.shapes))
def test_playing_a_move_commutes_with_each_symmetry(rules, players):
    for seed, symmetry in enumerate(sg.SYMMETRIES):
        dealt, chooser = sg.Game(players, rules, seed), random.Random(seed)
        first = dealt.observe(dealt.to_move)[None]
        game, image = (sg.Game.from_observation(each[0], rules) for each in (first, symmetry.observations(first)))
        seen, seen_in_image = [], []
        while not game.is_over:
            planes, action = game.observe(game.to_move), chooser.choice(game.legal_actions())
            moved = symmetry.actions(planes[None], [action])[0]
            seen.append((planes, game.action_mask(), action))
            seen_in_image.append((image.observe(image.to_move), image.action_mask(), moved))
            game.play(action)
            image.play(moved)
        assert image.is_over and image.scores() == game.scores()
        assert np.array_equal(symmetry.observations(game.observe(0)[None])[0], image.observe(0))
        there, back = ([np.stack(part) for part in zip(*each, strict=True)] for each in (seen, seen_in_image))
        for each, (planes, masks, actions), images in ((symmetry, there, back), (symmetry.inverse, back, there)):
            moved = each.observations(planes), each.masks(planes, masks), each.actions(planes, actions)
            assert all(map(np.array_equal, moved, images))


def test_they_are_numbered_like_the_orientations_of_a_card():
    game = typed_game(player("aa."))
    planes, action = game.observe(0)[None], covering(game, "a1 b1")
    images = [game.cells(symmetry.actions(planes, [action])[0]) for symmetry in sg.SYMMETRIES]
    names = [" ".join(map(sg.cell_name, cells)) for cells in images]
    assert names == ["a1 b1", "h1 h2", "g8 h8", "a7 a8", "g1 h1", "h7 h8", "a8 b8", "a1 a2"]


@pytest.mark.parametrize("symmetry", sg.SYMMETRIES)
def test_any_numbers_for_the_actions_move_with_them_and_the_input_stays(symmetry):
    observations, _ = turns()
    logits = np.random.default_rng(0).normal(size=(len(observations), sg.ACTIONS)).astype(np.float32)
    kept = observations.copy(), logits.copy()
    moved = symmetry.masks(observations, logits)
    images = symmetry.actions(observations[[-1] * sg.ACTIONS], np.arange(sg.ACTIONS))
    assert moved.dtype == np.float32 and np.array_equal(moved[-1, images], logits[-1])
    assert np.array_equal(symmetry.observations(observations / 2), symmetry.observations(observations) / 2)
    assert np.array_equal(observations, kept[0]) and np.array_equal(logits, kept[1])


def test_the_image_of_an_afterstate_is_the_afterstate_of_the_image():
    (observations, masks), symmetry = turns(), sg.SYMMETRIES[5]
    after = sg.afterstates(observations, masks)
    of_image = sg.afterstates(symmetry.observations(observations), symmetry.masks(observations, masks))
    order = np.lexsort((symmetry.actions(observations[after.games], after.actions), after.games))
    assert np.array_equal(symmetry.observations(after.observations)[order], of_image.observations)


def test_bad_input_is_refused_with_its_cause():
    (observations, masks), symmetry = turns(), sg.SYMMETRIES[1]
    for cause, method, *arguments in [
        (r"pass observation\[None\]", symmetry.observations, observations[0]),
        (r"masks must have the shape \(6, 2049\)", symmetry.masks, observations, masks[1:]),
        ("not scaled, normalised or turned", symmetry.masks, np.rot90(observations, axes=(2, 3)), masks),
        ("actions must be integers", symmetry.actions, observations, np.zeros(len(masks))),
        ("from 0 to 2048, not -1", symmetry.actions, observations[:1], [-1]),
        ("from 0 to 2048, not 2049", symmetry.actions, observations[:1], [2049]),
    ]:
        with pytest.raises(ValueError, match=cause):
            method(*arguments)
