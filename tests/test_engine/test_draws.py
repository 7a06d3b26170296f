import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casework.engine.draws import GOLDEN_GAMMA, below, key_for, pick, scramble, uniform, unscramble

SHARES = np.array([0.5, 0.0, 0.2, 0.3], np.float32)


@numba.njit
def every_draw(parent, case, purpose):
    key = key_for(parent, case, purpose)
    return uniform(key), below(key, 7), pick(key, SHARES)


def test_scramble_is_splitmix64():
    assert scramble(GOLDEN_GAMMA) == 0xE220A8397B1DCDAF  # its first output from the state 0


@given(st.integers(0, 2**64 - 1))
def test_unscramble_undoes_scramble(key):
    assert unscramble(scramble(np.uint64(key))) == key


@given(st.integers(0, 2**64 - 1), st.integers(0, 2**31 - 1), st.integers(0, 2**31 - 1))
def test_python_and_compiled_code_draw_alike(parent, case, purpose):
    arguments = np.uint64(parent), case, purpose
    assert every_draw.py_func(*arguments) == every_draw(*arguments)


def test_draws_have_their_distributions_and_purposes_are_independent():
    first, second = (
        np.array([every_draw(np.uint64(1), case, purpose) for case in range(20_000)]).T
        for purpose in (0, 1)
    )
    uniforms, wholes, picks = first
    assert np.histogram(uniforms, 4, (0, 1))[0] == pytest.approx([5000] * 4, rel=0.05)
    assert set(wholes) == set(range(7))
    assert np.bincount(picks.astype(int)) / len(picks) == pytest.approx(SHARES, abs=0.015)
    assert abs(np.corrcoef(uniforms, second[0])[0, 1]) < 0.03
