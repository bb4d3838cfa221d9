"""One SIMD register of float32 as a value in kernels, with the arithmetic operators."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .simd import INT32, REGISTER, Emitter


class _RegisterType(types.Type):
    def __init__(self) -> None:
        super().__init__("Register")


register = _RegisterType()
register_model(_RegisterType)(lambda manager, kind: models.PrimitiveModel(manager, kind, REGISTER))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: register if a == b == register else None)
    lower_builtin(operation, register, register)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


for _operation, _instruction in {"add": "fadd", "iadd": "fadd", "sub": "fsub", "mul": "fmul"}.items():
    _define(getattr(operator, _operation), _instruction)


@intrinsic
def load(_: Any, address: Any) -> Any:
    return register(types.int64), lambda context, builder, signature, args: Emitter(builder).read(args[0])


@intrinsic
def store(_: Any, address: Any, value: Any) -> Any:
    return types.void(types.int64, register), lambda _, builder, __, args: Emitter(builder).write(args[1], args[0])


@intrinsic
def every_lane(_: Any, number: Any) -> Any:
    return register(types.float32), lambda context, builder, signature, args: Emitter(builder).broadcast(args[0])


@intrinsic
def lane_sum(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.extract_element(Emitter(builder).lane_sums(args), INT32(0))

    return types.float32(register), emit


@intrinsic
def positive_part(_: Any, value: Any) -> Any:
    return register(register), lambda _, builder, __, args: _where_positive(builder, args[0], args[0])


@intrinsic
def quotient(_: Any, above: Any, below: Any) -> Any:
    """above / below, and 0 where ``below`` is not positive."""
    return register(register, register), lambda _, builder, __, args: _where_positive(
        builder, args[1], builder.fdiv(*args)
    )


def _where_positive(builder: ir.IRBuilder, tested: ir.Value, value: ir.Value) -> ir.Value:
    zero = Emitter(builder).constant(0.0)
    return builder.select(builder.fcmp_ordered(">", tested, zero), value, zero)
