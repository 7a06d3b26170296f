"""The original systems' clients and recorded shapes, which are kept outside the repository."""

import importlib
import json
import re
import sys
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

import pytest

from tests.test_wrappers.running import ROOT

PROTOCOLS = ROOT.parent / "shared" / "protocols"
TYPES = {
    **dict.fromkeys(("str", "string"), (str,)),
    **dict.fromkeys(("int", "integer"), (int,)),
    **dict.fromkeys(("bool", "boolean"), (bool,)),
    "float": (float,),
    "number": (int, float),
    "null": (type(None),),
    "json_schema": (dict,),
}


def protocol_file(name):
    if not (path := PROTOCOLS / name).is_file():
        pytest.skip(f"The originals' {name} is not beside this repository.")
    return path


def shapes_of(name):
    return json.loads(protocol_file(f"{name}-shapes.json").read_text())


def original_client(name, package, monkeypatch):
    """The original's client module, as part of `package`, with our models in place of its own."""
    spec = spec_from_file_location(
        f"{package}.client", protocol_file(f"originals/{name}_client.py")
    )
    monkeypatch.setitem(sys.modules, package, ModuleType(package))
    monkeypatch.setitem(sys.modules, f"{package}.models", importlib.import_module(f"{name}.models"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def differences(value, shape, place=""):
    """Where a value lacks a key of the shape or has another type. Further keys are fine."""
    if isinstance(shape, str):
        fits = any(type(value) in TYPES[name] for name in shape.split("|"))
        return [] if fits else [f"{place}: {type(value).__name__} is not {shape}"]
    if isinstance(shape, dict) and "anyOf" in shape:
        return min((differences(value, one, place) for one in shape["anyOf"]), key=len)
    if type(value) is not type(shape):
        return [f"{place}: {type(value).__name__} is not {type(shape).__name__}"]
    if isinstance(shape, list):
        items = value if shape else []
        return [
            line for item in items for line in differences(item, {"anyOf": shape}, f"{place}[]")
        ]
    found = []
    for key, inner in shape.items():
        name = key.removesuffix("?")
        if re.fullmatch("<.*>", key):
            found += differences(list(value.values()), [inner], place)
        elif name in value:
            found += differences(value[name], inner, f"{place}.{name}")
        elif name == key:
            found.append(f"{place}.{name} is missing")
    return sorted(set(found))
