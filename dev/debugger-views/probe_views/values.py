"""What a debugger must supply, and the reading of std's types on top of it.

Offsets come from the debug information. Of std's private fields only a `Vec`'s `len` and `cap` are
named; its wrappers are searched instead, since they change from release to release.
"""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

# Longer ones are taken for garbage, which a debugger would otherwise try to read whole.
LONGEST_TEXT = 1 << 24
LARGEST_ARRAY = 1 << 36


class Unreadable(Exception):
    """The value cannot be shown, for the reason in the message."""


class Invalid(Unreadable):
    def __init__(self, reason: str) -> None:
        super().__init__(f"uninitialised or corrupt: {reason}")


class UnknownLayout(Unreadable):
    def __init__(self, reason: str) -> None:
        super().__init__(f"unknown layout: {reason}")


class Value(ABC):
    """A value in the program, raw: no formatter takes part in reading it."""

    @abstractmethod
    def type_name(self) -> str: ...

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def address(self) -> int: ...

    @abstractmethod
    def is_pointer(self) -> bool: ...

    @abstractmethod
    def offsets(self) -> dict[str, int]:
        """The fields of a struct or union, in order. Other types have none."""

    @abstractmethod
    def member(self, name: str) -> Value: ...

    @abstractmethod
    def scalar(self) -> int: ...

    @abstractmethod
    def elements(self) -> list[int]:
        """An array of integers, which need not be in the program's memory."""

    @abstractmethod
    def variant(self) -> tuple[str, Value]:
        """The name and the fields of an enum's variant."""

    @abstractmethod
    def pointee_at(self, address: int) -> Value:
        """The value at `address`, of the type that this pointer points to."""

    @abstractmethod
    def argument_at(self, address: int) -> Value:
        """The value at `address`, of this type's first generic argument."""

    @abstractmethod
    def named_at(self, type_name: str, address: int) -> Value: ...

    @abstractmethod
    def sibling_at(self, address: int) -> Value:
        """The value at `address`, of this type."""

    @abstractmethod
    def sibling_from(self, data: bytes) -> Value:
        """A value of this type that exists only in the debugger."""

    @abstractmethod
    def static(self, path: str) -> Value: ...

    @abstractmethod
    def memory(self, address: int, length: int) -> bytes: ...

    def __getitem__(self, name: str) -> Value:
        if name not in self.offsets():
            raise UnknownLayout(f"{self.type_name()} has no field {name}")
        return self.member(name)

    def fields(self) -> Iterator[tuple[str, Value]]:
        return ((name, self.member(name)) for name in self.offsets())

    def search(self, is_wanted: Callable[[str, Value], bool], what: str) -> Value:
        """The outermost field, at any depth, that is wanted. Pointers are not followed."""
        queue: list[tuple[str, Value]] = [("", self)]
        for name, value in queue:
            if is_wanted(name, value):
                return value
            queue.extend(value.fields())
        raise UnknownLayout(f"{self.type_name()} holds no {what}")

    def inner(self, type_name: str) -> Value:
        """What a `Mutex`, a `OnceLock` or the like holds."""
        return self.search(lambda _, value: value.type_name() == type_name, type_name)

    def pointer(self) -> Value:
        return self.search(lambda _, value: value.is_pointer(), "pointer")

    def number(self) -> int:
        """An integer or an address, through atomics and other wrappers."""
        is_leaf = lambda _, value: value.size() > 0 and not value.offsets()  # noqa: E731
        return self.search(is_leaf, "number").scalar()

    def follow(self) -> Value:
        pointer = self.pointer()
        address = pointer.scalar()
        if address == 0:
            raise Invalid("null pointer")
        self.memory(address, 1)
        return pointer.pointee_at(address)

    def text(self) -> str:
        """A `&str`."""
        return self.text_at(self["data_ptr"].number(), self["length"].number())

    def string(self) -> str:
        """A `String`."""
        length = self.search(lambda name, _: name == "len", "length").number()
        return self.text_at(self.pointer().scalar(), length)

    def text_at(self, address: int, length: int) -> str:
        if length > LONGEST_TEXT:
            raise Invalid(f"text of {length} bytes")
        try:
            return self.memory(address, length).decode() if length else ""
        except UnicodeDecodeError:
            raise Invalid("text that is not UTF-8") from None

    def option(self) -> Value | None:
        name, fields = self.variant()
        return fields["__0"] if name == "Some" else None

    def slice(self) -> Items:
        """A `&[T]` or a `Box<[T]>`."""
        start, length = self["data_ptr"], self["length"].number()
        return Items(start.pointee_at, start.scalar(), length, length)

    def vec(self) -> Items:
        capacity = self.search(lambda name, _: name == "cap", "capacity").number()
        return Items(self.argument_at, self.pointer().scalar(), self["len"].number(), capacity)


class Items:
    """Values in a row. Only those asked for are read."""

    def __init__(self, at: Callable[[int], Value], start: int, length: int, capacity: int) -> None:
        if length > capacity:
            raise Invalid(f"size {length} exceeds capacity {capacity}")
        if start == 0:
            raise Invalid("null pointer")
        self.first, self.start, self.length, self.capacity = at(start), start, length, capacity
        self.stride = self.first.size()
        if capacity * self.stride > LARGEST_ARRAY:
            raise Invalid(f"capacity {capacity}")
        if length:
            self.first.memory(start, 1)
            self.first.memory(start + length * self.stride - 1, 1)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Value:
        if not 0 <= index < self.length:
            raise Invalid(f"index {index} of {self.length}")
        return self.first.sibling_at(self.start + index * self.stride)

    def __iter__(self) -> Iterator[Value]:
        return (self[index] for index in range(self.length))

    def data(self) -> bytes:
        if self.length * self.stride > LONGEST_TEXT:
            raise Unreadable(f"too long to read: {self.length} items")
        return self.first.memory(self.start, self.length * self.stride) if self.length else b""

    def numbers(self) -> list[int]:
        """All of them in one read, which is far quicker than one by one."""
        code = {1: "B", 2: "H", 4: "I", 8: "Q"}[self.stride]
        return list(struct.unpack(f"={self.length}{code}", self.data()))
