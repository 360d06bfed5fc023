"""What a value is shown as, and which function shows which type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Union

from .values import Invalid, Items, Unreadable, Value

Child = tuple[str, Union[Value, str, int]]

# Children that have to be searched for stop here, so that a huge value does not stall the prompt.
MOST_FOUND = 1000


class View:
    """A line of text and named children. The children are read only if they are shown."""

    def __init__(self, summary: str, find: Callable[[], Iterable[Child]] | None = None) -> None:
        self.summary = summary
        self.find = find

    @cached_property
    def found(self) -> list[Child]:
        found: list[Child] = []
        try:
            for child in islice(self.find() if self.find else (), MOST_FOUND + 1):
                found.append(child if len(found) < MOST_FOUND else ("more", "not shown"))
        except Exception as error:
            found.append(("error", explain(error)))
        return found

    def has_children(self) -> bool:
        return self.find is not None

    def count(self) -> int:
        return len(self.found)

    def child(self, index: int) -> Child:
        return self.found[index]


class Row(View):
    """A size, a capacity and any number of elements."""

    def __init__(self, items: Items) -> None:
        super().__init__(f"size={len(items)}, capacity={items.capacity}")
        self.items = items

    def has_children(self) -> bool:
        return len(self.items) > 0

    def count(self) -> int:
        return len(self.items)

    def child(self, index: int) -> Child:
        return f"[{index}]", self.items[index]


Viewer = Callable[[Value], View]

# From a regular expression for a type's name, in the syntax that Python and LLDB share.
VIEWERS: dict[str, Viewer] = {}


def shows(*type_names: str) -> Callable[[Viewer], Viewer]:
    def register(viewer: Viewer) -> Viewer:
        for name in type_names:
            # `cargo probe` builds its copy of the tools under another name.
            VIEWERS["^" + name.replace("probe_tools", "(cargo_)?probe_tools") + "$"] = viewer
        return viewer

    return register


def viewer_of(type_name: str) -> Viewer | None:
    if "probe_" not in type_name:
        return None
    return next((it for pattern, it in VIEWERS.items() if re.match(pattern, type_name)), None)


def view_of(value: Value) -> View:
    """Never raises: a debugger shows every variable of a frame, initialised or not."""
    try:
        viewer = viewer_of(value.type_name())
        return viewer(value) if viewer else View("")
    except Exception as error:
        return View(explain(error))


def explain(error: Exception) -> str:
    return f"<{error}>" if isinstance(error, Unreadable) else f"<unreadable: {error}>"


def attempt(describe: Callable[[], str]) -> str:
    """For a part whose failure should not hide the rest."""
    try:
        return describe()
    except Unreadable as error:
        return explain(error)


def record(value: Value, summary: str, **decoders: Callable[[Value], str | int]) -> View:
    """Every field of a struct, with the named ones decoded."""
    decoded = {name: decode(value[name]) for name, decode in decoders.items()}
    return View(summary, lambda: ((name, decoded.get(name, it)) for name, it in value.fields()))


def name_in(names: Sequence[str], index: int, what: str) -> str:
    if index >= len(names):
        raise Invalid(f"{what} {index}")
    return names[index]
