"""Seeded, quick fuzzing: a sample with one value replaced or dropped."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

efforts = pytest.mark.parametrize("examples", [120, pytest.param(3000, marks=pytest.mark.slow)])

WORDS = ["I2", "x5", "star", "collect", "choose", "random", "a1", "h8", "#", "##/.#", "1e9", "nan", "~" * 8, "." * 8]
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 130) | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS) | st.text(), inner, max_size=3),
    max_leaves=5,
)


def check(examples, strategy, test):
    settings(max_examples=examples, derandomize=True, deadline=None, database=None)(given(strategy)(test))()


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@st.composite
def edited(draw, sample):
    data = json.loads(json.dumps(sample))
    holder, key = draw(st.sampled_from(list(places(data))))
    if draw(st.integers(0, 4)):
        holder[key] = draw(values)
    else:
        del holder[key]
    return data
