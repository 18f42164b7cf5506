"""What is reported of a move is what the rules did."""

import random

import pytest

import silvergold_env as sg
from silvergold_app.move_report import report_move
from tabletop import small_rules


@pytest.mark.parametrize("hand_rule", ["reserve", "choose", "drawn"])
def test_earned_cards_and_the_last_round_agree_with_the_game(hand_rule):
    reasons = set()
    for seed in range(40):
        game, chooser, reports = sg.Game(1 + seed % 4, small_rules(hand_rule=hand_rule), seed), random.Random(seed), []
        while not game.is_over:
            seat, action = game.to_move, chooser.choice(game.legal_actions())
            report, held = report_move(game, action), sum(map(bool, game.hand(seat)))
            game.play(action)
            spent = report.from_hand and hand_rule == "reserve"
            assert report.earned == sum(map(bool, game.hand(seat))) - held + spent
            assert (report.unearned is None) == (report.earned == len(report.completed))
            assert report.unearned != "deck_empty" or game.deck_size == 0
            reasons.add(report.unearned)
            reports.append(report)
        finishing = [report for report in reports if report.completed_all]
        assert game.finisher == (finishing[0].seat if finishing else None)
        assert [report for report in reports if report.began_last_round] == [
            report for report in finishing[:1] if report is not reports[-1]
        ]
    assert {None, "hand_full"} <= reasons
