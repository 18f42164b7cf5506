import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from silvergold_agents.network import MoveScores


class WithoutIntegerReductions(TorchFunctionMode):
    """As MPS is in the oldest torch that we allow."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        assert function is not torch.Tensor.scatter_reduce or arguments[0].is_floating_point()
        return function(*arguments, **keywords or {})


def test_argmax_takes_the_first_of_equal_moves_and_reduces_no_integers():
    logits = torch.tensor([1.0, 3, 3, -5, 0, 0, 2])
    scores = MoveScores(torch.tensor([0, 0, 0, 1, 2, 2, 2]), torch.arange(7), logits, np.array([0, 3, 4, 7]), None)
    with WithoutIntegerReductions():
        places = scores.argmax(logits)
    assert places.tolist() == [1, 3, 6] and places.dtype == torch.int64
