"""Finds the user's frame under a trap that the `Debugger` tool raised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

# A trap is a few dozen frames deep. The limit keeps other stops in a deep recursion quick.
MOST_FRAMES = 200

TOOL = re.compile(r"<?(cargo_)?probe_tools::debugger::")
RUNTIME = re.compile(
    r"(<|&|dyn |mut )*((cargo_)?probe_(core|tools|agent)|core|alloc|std|__rustc)::"
    r"|<\w+ as (probe_core|core)::|__rust|rust_"
)


def users_frame(functions: Iterable[str]) -> int | None:
    """Its place among the qualified names of a stack, innermost first, if the tool trapped."""
    is_under_tool = False
    for depth, name in enumerate(islice(functions, MOST_FRAMES)):
        if TOOL.match(name):
            is_under_tool = True
        # Unqualified names are those of the C library, and of shims.
        elif "::" in name and not RUNTIME.match(name):
            return depth if is_under_tool else None
    return None
