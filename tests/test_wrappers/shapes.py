"""Checking that replies have the keys and types that a protocol promises.

A shape is a Python type, a tuple of types, `[shape]` for a list, or a dict of shapes. In a dict,
the key `"*"` stands for every key, and a key that ends in `?` may be absent. Further keys are fine.
"""

from types import NoneType

NUMBER = (int, float)


def keys(names, shape):
    """Part of an object's shape: each of these space-separated keys has this one."""
    return dict.fromkeys(names.split(), shape)


def or_null(kind):
    return kind, NoneType


def require_shape(values, shape, place="reply"):
    """Every value has the shape, and between them they show every part of it."""
    assert values, f"{place} never appeared"
    if isinstance(shape, list):
        require_shape(values, list, place)
        require_shape([item for value in values for item in value], shape[0], f"{place}[]")
    elif isinstance(shape, dict):
        require_shape(values, dict, place)
        for key, inner in shape.items():
            name = key.removesuffix("?")
            if key == "*":
                found = [item for value in values for item in value.values()]
            else:
                found = [value[name] for value in values if name in value]
                assert key != name or len(found) == len(values), f"{place}.{name} is missing"
            require_shape(found, inner, f"{place}.{name}")
    else:
        allowed = shape if isinstance(shape, tuple) else (shape,)
        assert set(map(type, values)) <= set(allowed), f"{place} is not {shape}"


def body_of(reply, shape, status=200):
    """The JSON of an HTTP reply that has this shape and status."""
    assert reply.status_code == status, reply.text
    require_shape([reply.json()], shape)
    return reply.json()


REFUSAL = {"detail": str}
BAD_BODY = {"detail": [keys("type msg", str) | {"loc": list, "input": (dict, str, int)}]}
