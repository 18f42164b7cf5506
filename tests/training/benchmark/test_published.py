"""Published baselines, kept models, and the two tracks."""

import csv
import dataclasses
import shutil
from pathlib import Path

import pytest
from torch import nn

from silvergold_agents.network import AfterstatePolicy, IslandNetwork, PlacementNetwork
from silvergold_env.io import files
from silvergold_training.benchmark import (
    TASKS,
    BenchmarkConfig,
    Results,
    Task,
    Trial,
    evaluate,
    figures,
    report_tables,
    run_benchmark,
)
from silvergold_training.benchmark.kept_model import saved
from silvergold_training.benchmark.published import FOLDER, published_for

SHORT = Task("short", players=1, rules=TASKS["exact-small-v0"].rules, steps=2048, deals=20)


def test_an_own_algorithm_stands_beside_the_published_runs_which_are_not_trained_again(tmp_path):
    config = {"algorithms": "learners:fixed", "tasks": "exact-small", "seeds": 1, "baselines": "Published"}
    results = run_benchmark(config, tmp_path)
    stored = files.read_json(FOLDER / "exact-small-v0.json")["runs"]
    assert len(list((tmp_path / "runs").iterdir())) == 1
    assert [run.regret for run in results.runs[1:]] == [run["outcome"]["regret"] for run in stored]
    assert list(results.interquartile_means()) == results.labels and "published planes-ppo" in results.labels
    for file in ("table.md", "table.tex", "results.csv", "report.html"):
        assert "published planes-ppo" in (tmp_path / file).read_text("utf-8")


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_every_task_has_the_whole_runs_that_its_shipped_config_names(task):
    [config] = [each for each in map(BenchmarkConfig.load, ["baselines", "baselines-ppo"]) if task in each.tasks]
    runs = published_for(BenchmarkConfig(algorithms=[], tasks=task, baselines="published"))[0]
    assert [(run.algorithm, run.seed) for run in runs] == [
        (f"published {entry.label}", seed) for entry in config.algorithms for seed in config.seeds
    ]
    assert {(run.steps, len(run.curve), *run.test_sets) for run in runs} == {(task.steps, 9, *task.other_tests)}


def published(tasks):
    config = BenchmarkConfig(algorithms=[], tasks=tasks, baselines="published")
    runs, agents = published_for(config)
    return Results(config, runs, Path(), agents=agents)


def manuals_tables():
    main, others = (published(BenchmarkConfig.load(name).tasks) for name in ("main", "baselines-ppo"))
    agents = ["ppo-v0", "master-v0"]
    by_task = [
        [task, result, *(f"{others.agents[task][agent]:.2f}" for agent in agents)]
        for task, result in list(zip(*report_tables.by_task(others, "result"), strict=True))[1:]
    ]
    levels = published(["islands-1-v0", "islands-8-v0", "islands-64-v0", "unseen-shapes-v0"])
    return [
        report_tables.summary(main),
        [["task", *others.labels, *agents], *by_task],
        report_tables.by_test_set(levels),
        report_tables.by_task(main, "regret"),
    ]


def test_the_manuals_tables_are_those_of_the_published_runs():
    manual = (Path(__file__).parents[3] / "docs" / "benchmark.md").read_text("utf-8")
    for table in manuals_tables():
        assert report_tables.as_markdown(table) in manual


def test_curves_show_the_headroom_as_lines_that_the_legend_names():
    results = published(["exact-small-v0", "islands-8-v0"])
    figure = next(figures.drawings(results)).figure
    exact, islands = (
        {line.get_label(): line.get_ydata()[0] for line in axes.lines if line.get_marker() == "None"}
        for axes in figure.axes
    )
    assert exact == {"optimum": 1, **results.agents["exact-small-v0"]} and islands == results.agents["islands-8-v0"]
    assert [text.get_text() for text in figure.legends[0].texts] == [*results.labels, *exact]
    assert list(exact) == ["optimum", "heuristic-v0", "ppo-v0", "master-v0"]


def test_the_published_line_of_an_agent_is_its_result():
    stored = files.read_json(FOLDER / "exact-small-v0.json")["agents"]["heuristic-v0"]
    assert evaluate("heuristic-v0", "exact-small-v0").result.value == pytest.approx(stored)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scale": 0.5}, "they had 102,400 steps"),
        ({"purpose": "tuning"}, "measured on report deals"),
        ({"algorithms": {"algorithm": "ppo", "epochs": [1, 2]}}, "measured on report deals"),
        ({"tasks": SHORT}, "there are none for short, only for .*exact-small-v0"),
        ({"tasks": dataclasses.replace(TASKS["exact-small-v0"], deals=10)}, "differs from the released task"),
        ({"algorithms": {"algorithm": "ppo", "name": "published planes-ppo"}}, "give your row another name"),
        ({"baselines": None}, "at least 1 entry"),
    ],
)
def test_what_would_not_compare_is_refused_before_anything_is_written(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        run_benchmark({"algorithms": [], "tasks": "exact-small", "baselines": "published"} | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_each_run_keeps_a_model_that_gives_its_result_and_tables_name_the_features(tmp_path):
    own = {"name": "own", "algorithm": "dqn", "network": "own_training:Network"}
    config = {"algorithms": ["planes-ppo", "planes-a2c", "planes-dqn", "alphazero", "a2c", "mlp-ppo", own]}
    config |= {"tasks": SHORT, "seeds": 1}
    assert not run_benchmark(config, tmp_path / "first", shard="1/1").failed
    results = run_benchmark(config, shutil.move(tmp_path / "first", tmp_path / "moved"))
    for run in results.runs:
        assert evaluate(run.model, SHORT).result.value == pytest.approx(run.result, abs=1e-6), run.algorithm
        assert (run.simulated_steps > run.steps) == (run.algorithm == "alphazero")
    rows = list(csv.DictReader((results.folder / "results.csv").read_text().splitlines()))
    assert [row["algorithm"] for row in rows if row["features"] == "True"] == ["a2c"]
    table = (results.folder / "table.md").read_text()
    assert table.count("hand-made features") == table.count("| a2c (hand-made features) |") == 1


@pytest.mark.parametrize("network", [PlacementNetwork, AfterstatePolicy, IslandNetwork])
def test_hand_made_features_are_found_inside_a_users_network(network):
    assert saved(nn.Sequential(network()), "mine:Net", {}, SHORT).reads_features == (network is not IslandNetwork)


def test_only_a_network_or_a_model_can_be_kept():
    with pytest.raises(ValueError, match="needs a torch network or a Stable-Baselines3 model"):
        Trial(SHORT, 2048, 0).keep("weights")
