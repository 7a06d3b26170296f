"""Writing one episode's observations as JSON. Most of each is the same as in the one before."""

from collections.abc import Collection
from typing import Any

from wrappers.shared.messages import dumps


class ObservationWriter:
    """An episode never changes an item that it has shown: it puts a new object in its place."""

    def __init__(self, collections: Collection[str], omitted: Collection[str] = ()) -> None:
        self._left_out = {*collections, *omitted}  # of the part that is written anew each time
        self._texts: dict[str, dict[int, str]] = {name: {} for name in collections}  # by `id`
        self._written: list[object] = []  # kept alive, so that no `id` is used twice

    def write(self, fields: dict[str, Any]) -> str:
        short = {name: value for name, value in fields.items() if name not in self._left_out}
        parts = [dumps(short)[:-1]]
        for name, known in self._texts.items():
            if (items := fields.get(name)) is None:
                continue
            get, add = known.get, self._add
            if isinstance(items, dict):
                texts = [get(id(one)) or add(known, one, key) for key, one in items.items()]
                parts += f',"{name}":{{', ",".join(texts), "}"
            else:
                texts = [get(id(one)) or add(known, one) for one in items]
                parts += f',"{name}":[', ",".join(texts), "]"
        parts.append("}")
        return "".join(parts)

    def _add(self, known: dict[int, str], item: object, key: str | None = None) -> str:
        text = known[id(item)] = dumps(item) if key is None else dumps({key: item})[1:-1]
        self._written.append(item)
        return text
