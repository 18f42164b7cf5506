"""Beginning or resuming a run, as its lead worker."""

import contextlib
import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from silvergold_agents.networks.loading import weights_of
from silvergold_agents.registry import model_of
from silvergold_env.io import fields, files
from silvergold_training.run.config import AUTO, POOL, SELF, Config, ConfigLike
from silvergold_training.run.display import Display
from silvergold_training.run.evaluation import Evaluator
from silvergold_training.run.folder import RunFolder
from silvergold_training.run.learner import choose_device
from silvergold_training.run.loop import run_to_the_end
from silvergold_training.run.processes import count_workers, is_under_torchrun, local_workers, torchrun_workers
from silvergold_training.run.progress import Callback
from silvergold_training.run.recorder import Recorder
from silvergold_training.run.torch_state import own_torch_state
from silvergold_training.run.trainer import Trainer
from silvergold_training.run.workers import WorkerLost, Workers
from silvergold_training.trainers import trainer_of
from silvergold_training.worker import follow, send_start

_FREE_TO_CHANGE = ("device", "threads", "checkpoint_seconds", "workers", "precision")


def train(
    config: ConfigLike | None = None,
    out: files.PathLike | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    callback: Callback | None = None,
) -> Path:
    """Train with the config's algorithm. Ctrl-C saves a checkpoint and then raises `KeyboardInterrupt`.

    Args:
        config: A `Config`, a mapping, a shipped config's name or a YAML file's path. By default it is `default`, or
            with `resume` the run's own.
        out: The run's folder. By default it is a new one in `runs`, or with `resume` the newest there.
        resume: Go on from the folder's checkpoint.
        overwrite: Replace the run that the folder holds.
        quiet: Show no progress.
        callback: A function that gets a `Progress` after each rollout. If it returns False, the run saves and stops.

    Returns:
        The run's folder, which `silvergold_agents.load` opens. Under `torchrun`, only rank 0's machine has it.
    """
    return launch(config, out, resume, overwrite, quiet, callback, is_a_command=False)


def launch(
    config: ConfigLike | None,
    out: files.PathLike | None,
    resume: bool,
    overwrite: bool,
    quiet: bool,
    callback: Callback | None,
    is_a_command: bool,
) -> Path:
    """`train`. A command has run none of the user's code yet, so new processes import just what it does."""
    if resume and overwrite:
        raise ValueError("a run can be resumed or overwritten, not both")
    with contextlib.ExitStack() as stack:
        workers = stack.enter_context(torchrun_workers()) if is_under_torchrun() else None
        if workers is not None and not workers.is_lead:
            follow(workers)
            return Path(workers.broadcast().decode())

        resumed = RunFolder.choose(out, resume) if resume else None
        config = _settle_config(config, resumed)
        display = Display(config, quiet)
        if resumed and config.imports:
            display.say(f"The config of {resumed.path} imports {', '.join(config.imports)}.")
        arrays, earlier = resumed.read_checkpoint() if resumed and resumed.checkpoint.exists() else ({}, {})

        if workers is None:
            workers = Workers(0, _count_workers(config, earlier, is_a_command, display))
            meet = stack.enter_context(local_workers(workers.count, config.threads))
        else:
            meet = None
        config.check_workers(workers.count)
        stack.enter_context(own_torch_state(config.threads, choose_device(config, workers)))

        # What can be refused comes before a folder is touched.
        trainer, evaluator = trainer_of(config, workers), Evaluator(config, workers)
        if resumed and earlier:
            _restore(trainer, arrays, earlier, resumed.checkpoint)
        elif config.start_from is not None:
            trainer.learner.start_from(_starting_model(config))
        if meet:
            meet()
        send_start(trainer, arrays or weights_of(trainer.learner.network), earlier.get("learner"))
        first_results = None if earlier else evaluator(trainer.learner)

        folder = resumed or RunFolder.choose(out, resume, config.algorithm)
        _refuse_to_replace_a_needed_model(config, folder)
        stack.enter_context(folder.locked())
        if not resume:
            folder.begin(config, overwrite)
        folder.note_start(trainer.steps, str(trainer.learner.device), workers.count)
        display.say(_opening_line(trainer, folder))

        to_go_on = f"To go on: silvergold train --resume --out {folder.quoted}"
        recorder = Recorder(config, folder, trainer.learner, display, callback, earlier)
        try:
            with recorder.recording(trainer.steps):
                interrupted = run_to_the_end(trainer, evaluator, first_results, recorder)
        except WorkerLost as lost:
            raise WorkerLost(f"{lost}. The last checkpoint is whole. {to_go_on}") from None
        if is_under_torchrun():
            workers.broadcast(str(folder.path).encode())
        if trainer.steps < config.steps:
            display.say(f"Stopped and saved at {trainer.steps:,} steps. {to_go_on}")
        if interrupted:
            raise KeyboardInterrupt
        return folder.path


def _settle_config(given: ConfigLike | None, resumed: RunFolder | None) -> Config:
    if resumed is None:
        config = Config.load("default" if given is None else given)
        return _with_network_of_its_start(config) if _leaves_network_to_its_start(config) else config
    stored = resumed.stored_config()
    config = stored if given is None else Config.load(given)
    if _leaves_network_to_its_start(config):
        config = dataclasses.replace(config, network=stored.network)
    _check_same(config, stored, resumed.config)
    return config


def _starting_model(config: Config) -> str:
    """`start_from`, in which `ppo` is the newest version that the config's kind of network can take."""
    is_older = fields.match(config.start_from, ["ppo"]) and config.network_choice.kind != "afterstate-policy"
    return "ppo-v0" if is_older else str(config.start_from)


def _leaves_network_to_its_start(config: Config) -> bool:
    return config.start_from is not None and config.network in (Config().network, Config.load("default").network)


def _with_network_of_its_start(config: Config) -> Config:
    with fields.within("start_from"):
        model = model_of(_starting_model(config))
    if model.kind not in ("placement", "afterstate-policy", "island"):
        return config
    return config.changed({"network": {"kind": model.kind, **model.settings}})


def _check_same(config: Config, stored: Config, place: Path) -> None:
    began_with = stored.to_dict()
    for key, value in config.to_dict().items():
        if key not in _FREE_TO_CHANGE and value != began_with[key]:
            raise ValueError(
                f"{place}: the run has {key} {began_with[key]}, not {value}, and goes on only as it began. "
                f"To build on it with other settings, start a new run with start_from: {place.parent}"
            )


def _count_workers(config: Config, earlier: Mapping[str, Any], is_a_command: bool, display: Display) -> int:
    before = fields.whole_number(earlier.get("workers", 1), "a checkpoint's workers", 1) if earlier else None
    count = count_workers(config, choose_device(config), before)
    if count > 1 and config.workers == AUTO and config.imports and not is_a_command and before is None:
        display.say(f"Other processes would import {config.imports[0]} anew. If they may, set workers to {count}.")
        return 1
    if count > 1 and (local := [name for name in config.imports if name.startswith("__main__:")]):
        raise ValueError(f"other workers cannot import {local[0]}: move it to a module, or set workers to 1")
    return count


def _restore(trainer: Trainer, arrays: Mapping[str, Any], earlier: Mapping[str, Any], checkpoint: Path) -> None:
    try:
        _check_same(trainer.config, Config.from_dict(earlier["config"]), checkpoint)
        with fields.within(checkpoint):
            trainer.restore(arrays, earlier["learner"])
            fields.real_number(earlier["seconds"], "seconds")
            for key in ("rows", "pending"):
                fields.sequence(earlier[key], key)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{checkpoint}: it is not a whole checkpoint ({error!r})") from None


def _refuse_to_replace_a_needed_model(config: Config, folder: RunFolder) -> None:
    if folder.holds(config.start_from) or (config.opponent not in (SELF, POOL) and folder.holds(config.opponent)):
        raise ValueError(f"the run would replace the model in {folder.path} that it needs: choose another --out")


def _opening_line(trainer: Trainer, folder: RunFolder) -> str:
    learner, count = trainer.learner, trainer.workers.count
    means = f"{count} worker{'s' * (count > 1)} on {learner.device.type}{' in bfloat16' * learner.in_bfloat16}"
    return (
        f"{'Resuming' if trainer.steps else 'Training'} in {folder.path}, to {trainer.config.steps:,} steps: {means}."
    )
