"""Asking the processor to load a record before it is needed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64
FOR_WRITING, KEEP_CLOSE, DATA_CACHE = 1, 3, 1  # the arguments of `llvm.prefetch`


def _prefetch(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for offset in [*range(0, record.size, CACHE_LINE), record.size - 1]:
            address = builder.gep(start, [number(offset)])
            builder.call(function, [address, *map(number, (FOR_WRITING, KEEP_CLOSE, DATA_CACHE))])

    return types.void(record), generate


prefetch = intrinsic(_prefetch)  # for compiled code only
