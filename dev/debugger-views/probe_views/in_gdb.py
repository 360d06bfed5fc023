"""The adapter for GDB."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import gdb

from .trap import users_frame
from .values import Invalid, UnknownLayout, Unreadable, Value
from .view import View, view_of, viewer_of

NAME = "probe"
SIGTRAP = 5


class GdbValue(Value):
    def __init__(self, raw: gdb.Value) -> None:
        self.raw = raw
        self.type = raw.type.strip_typedefs()

    def type_name(self) -> str:
        return self.type.name or ""

    def size(self) -> int:
        return self.type.sizeof

    def address(self) -> int:
        if self.raw.address is None:
            raise Unreadable("not in memory")
        return int(self.raw.address)

    def is_pointer(self) -> bool:
        return self.type.code == gdb.TYPE_CODE_PTR

    def offsets(self) -> dict[str, int]:
        if self.type.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
            return {}
        return {it.name: (it.bitpos or 0) // 8 for it in self.type.fields() if it.name}

    def member(self, name: str) -> Value:
        return GdbValue(self.raw[name])

    def scalar(self) -> int:
        try:
            if self.raw.is_optimized_out:
                raise Unreadable("optimised out")
            return int(self.raw)
        except gdb.MemoryError:
            raise Invalid(f"no memory at {self.address():#x}") from None

    def elements(self) -> list[int]:
        return [int(self.raw[index]) for index in range(self.type.range()[1] + 1)]

    def variant(self) -> tuple[str, Value]:
        if self.type.code == gdb.TYPE_CODE_ENUM:
            number = self.scalar()
            names = [it.name for it in self.type.fields() if it.enumval == number]
            if names and names[0]:
                return names[0].rpartition("::")[2], self
        else:
            # GDB has already left out the variants that the tag rules out.
            for field in self.type.fields():
                if field.name and not field.artificial:
                    return field.name, GdbValue(self.raw[field])
        raise Invalid(f"no variant of {self.type_name()}")

    def pointee_at(self, address: int) -> Value:
        return at(self.type.target(), address)

    def argument_at(self, address: int) -> Value:
        return at(self.type.template_argument(0), address)

    def named_at(self, type_name: str, address: int) -> Value:
        symbol = look_up(type_name, gdb.SYMBOL_STRUCT_DOMAIN)
        if symbol is None or symbol.type is None:
            raise UnknownLayout(f"no type {type_name}")
        return at(symbol.type, address)

    def sibling_at(self, address: int) -> Value:
        return at(self.type, address)

    def sibling_from(self, data: bytes) -> Value:
        return GdbValue(gdb.Value(data, self.type))

    def static(self, path: str) -> Value:
        symbol = look_up(path, gdb.SYMBOL_VAR_DOMAIN)
        if symbol is None:
            raise Unreadable(f"no debug information for {path}")
        return GdbValue(symbol.value())

    def memory(self, address: int, length: int) -> bytes:
        try:
            return bytes(gdb.selected_inferior().read_memory(address, length))
        except (gdb.MemoryError, OverflowError):
            raise Invalid(f"no memory at {address:#x}") from None


def at(kind: gdb.Type, address: int) -> Value:
    return GdbValue(gdb.Value(address).cast(kind.pointer()).dereference())


def look_up(path: str, domain: int) -> gdb.Symbol | None:
    """Unlike an expression, it works whatever the language of the selected frame."""
    return gdb.lookup_static_symbol(path, domain) or gdb.lookup_global_symbol(path, domain)


class Line:
    def __init__(self, view: View) -> None:
        self._view = view

    def to_string(self) -> str:
        return printable(self._view.summary)


class Tree(Line):
    def children(self) -> Iterator[tuple[str, gdb.Value | str | int]]:
        for index in range(self._view.count()):
            name, child = self._view.child(index)
            shown = child.raw if isinstance(child, GdbValue) else printable(str(child))
            yield printable(name), shown


def printable(text: str) -> str:
    """GDB raises on a letter that the locale lacks."""
    charset = gdb.host_charset() if hasattr(gdb, "host_charset") else "ascii"
    return text.encode(charset, "backslashreplace").decode(charset)


class Printers:
    """The name and the switch are for `info pretty-printer` and `disable pretty-printer`."""

    name = NAME
    enabled = True

    def __call__(self, raw: gdb.Value) -> Line | None:
        value = GdbValue(raw)
        if viewer_of(value.type_name()) is None:
            return None
        view = view_of(value)
        return Tree(view) if view.has_children() else Line(view)


def frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def has_raised_trap() -> bool:
    """GDB sends no signal event for SIGTRAP, which is also how its own steps end."""
    try:
        info = gdb.parse_and_eval("$_siginfo")
        is_from_kernel = int(info["si_code"]) > 0
        return int(info["si_signo"]) == SIGTRAP and not is_from_kernel
    except gdb.error:
        return False


def select_users_frame(_event: object) -> None:
    if has_raised_trap():
        depth = users_frame(frame.name() or "" for frame in frames())
        if depth is not None:
            gdb.execute(f"frame {depth}")


def install() -> None:
    owner: Any = gdb.current_objfile() or gdb.current_progspace()
    # First, because Rust's own printers may take any struct.
    others = [it for it in owner.pretty_printers if getattr(it, "name", None) != NAME]
    owner.pretty_printers = [Printers(), *others]
    # The script runs again for each program or library that embeds it.
    shared = vars(gdb)
    if "_probe_on_stop" in shared:
        gdb.events.stop.disconnect(shared["_probe_on_stop"])
    shared["_probe_on_stop"] = select_users_frame
    gdb.events.stop.connect(select_users_frame)
