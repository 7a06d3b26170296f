"""A small array on the stack, for rules that may not allocate."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

SCRATCH_SIZE = 128


def scratch() -> NDArray[np.int64]:
    """`SCRATCH_SIZE` whole numbers, not yet set, which last until the calling rule returns.

    Compiled code gets a bare pointer: it can only be indexed, and no bounds are checked.
    """
    return np.empty(SCRATCH_SIZE, np.int64)


def _stack_space(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(types.int64), size=SCRATCH_SIZE)

    return types.CPointer(types.int64)(), generate


stack_space = intrinsic(_stack_space)


# Inlined before compiling, so that the space lies in the caller's frame.
overload(scratch, inline="always")(lambda: lambda: stack_space())
