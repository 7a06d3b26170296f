"""Writing one episode's observations as JSON. Most of each is the same as in the one before."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from wrappers.shared.messages import dumps


class ObservationWriter:
    """An episode never changes an item that it has shown: it puts a new object in its place."""

    def __init__(self, collections: Collection[str], omitted: Collection[str] = ()) -> None:
        self._omitted = omitted
        self._texts: dict[str, dict[int, str]] = {name: {} for name in collections}  # by `id`
        self._written: list[object] = []  # kept alive, so that no `id` is used twice

    def write(self, observation: BaseModel, **further_fields: Any) -> str:
        fields = vars(observation) | further_fields
        for name in self._omitted:
            del fields[name]
        long_parts = [f',"{name}":{self._write(name, fields.pop(name))}' for name in self._texts]
        return "".join([dumps(fields)[:-1], *long_parts, "}"])

    def _write(self, name: str, collection: list[Any] | dict[str, Any]) -> str:
        keys = list(collection) if isinstance(collection, dict) else None
        items = list(collection.values()) if isinstance(collection, dict) else collection
        known = self._texts[name]
        texts: list[Any] = list(map(known.get, map(id, items)))
        for _ in range(texts.count(None)):
            index = texts.index(None)
            item = items[index]
            texts[index] = known[id(item)] = (
                dumps({keys[index]: item})[1:-1] if keys else dumps(item)
            )
            self._written.append(item)
        return f"[{','.join(texts)}]" if keys is None else f"{{{','.join(texts)}}}"
