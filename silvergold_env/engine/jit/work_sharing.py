"""How threads share out the parts of a job, round after round, without a lock.

They meet at a control block, an int64 array. Thread 0 leads: it begins each round and waits for its end. The others
help with whatever parts they are in time for (work stealing), so a helper that is asleep delays nobody.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from silvergold_env.engine.jit.compiler import routine

LEADER = 0
NO_ROUND = -1
# Helpers watch ROUND and the leader FINISHED, so each has a cache line of its own. After FIRST_CLAIM come the last
# round in which each part was claimed, and then whether each thread is asleep.
ROUND, PARTS, THREADS, PATIENCE, FINISHED, FIRST_CLAIM = 0, 8, 9, 10, 16, 24
AWAKE, ASLEEP = range(2)
SHORT_WAIT, LONG_WAIT = 1_000, 100_000  # looks; the long wait takes about a millisecond
_ROUNDS_A_SHIFT = 1024  # then a helper goes back to Python, which cannot exit while a daemon thread keeps it here


def _slot(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


@intrinsic
def _look(typing: Any, control: Any, index: Any) -> Any:
    """Read what other threads write. The fence slows a waiting loop, which leaves the core to a sibling thread."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.fence("seq_cst")
        return builder.load_atomic(_slot(context, builder, signature, args), "acquire", 8)

    return types.int64(control, types.intp), generate


def _atomic(operation: str) -> Any:
    """An intrinsic that changes `control[index]` in one step, and yields what it held before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw(operation, _slot(context, builder, signature, args), args[2], "acq_rel")

    return intrinsic(lambda typing, control, index, amount: (types.int64(control, types.intp, types.int64), generate))


_add, _raise_to = _atomic("add"), _atomic("max")


@routine
def first_round(control: np.ndarray, thread: int) -> int:
    return _add(control, ROUND, 1) + 1 if thread == LEADER else _look(control, ROUND)


@routine
def part_in_turn(control: np.ndarray, thread: int, turn: int) -> int:
    """A thread takes its own parts, which its cache holds, and then the others' from the far end."""
    parts, threads = control[PARTS], max(control[THREADS], thread + 1)  # a helper may just have been left out
    first, last = parts * thread // threads, parts * (thread + 1) // threads
    return first + turn if turn < last - first else (last - 1 - turn + parts) % parts


@routine
def claim(control: np.ndarray, part: int, round_: int) -> bool:
    """Whether this thread is the first to ask for a part in this round."""
    return _raise_to(control, FIRST_CLAIM + part, round_) < round_


@routine
def next_round(control: np.ndarray, thread: int, round_: int, finished: int) -> int:
    """Count this thread's parts as finished, and wait a moment: the leader for the others, a helper for more work."""
    if finished:
        _add(control, FINISHED, finished)
    looks = 0
    if thread == LEADER:
        while looks < LONG_WAIT and _look(control, FINISHED) != round_ * control[PARTS]:
            looks += 1
        return NO_ROUND
    goes_on = thread < _look(control, THREADS) and round_ % _ROUNDS_A_SHIFT != _ROUNDS_A_SHIFT - 1
    while goes_on and looks < _look(control, PATIENCE):
        if _look(control, ROUND) != round_:
            return _look(control, ROUND)
        looks += 1
    _raise_to(control, FIRST_CLAIM + control[PARTS] + thread, ASLEEP)
    return NO_ROUND
