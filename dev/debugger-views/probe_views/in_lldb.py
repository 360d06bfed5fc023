"""The adapter for LLDB."""

from __future__ import annotations

import re
import struct
from typing import Any

import lldb

from .trap import users_frame
from .values import Invalid, UnknownLayout, Unreadable, Value
from .view import VIEWERS, View, view_of

CATEGORY = "probe"


class LldbValue(Value):
    def __init__(self, raw: lldb.SBValue) -> None:
        self.raw = raw.GetNonSyntheticValue()
        self.type = self.raw.GetType().GetCanonicalType()
        self.target = self.raw.GetTarget()

    def type_name(self) -> str:
        return self.type.GetName() or ""

    def size(self) -> int:
        return int(self.type.GetByteSize())

    def address(self) -> int:
        address = self.raw.GetLoadAddress()
        if address == lldb.LLDB_INVALID_ADDRESS:
            raise Unreadable("not in memory")
        return int(address)

    def is_pointer(self) -> bool:
        return bool(self.type.IsPointerType())

    def offsets(self) -> dict[str, int]:
        return {it.GetName(): it.GetOffsetInBytes() for it in self.type.fields}

    def member(self, name: str) -> Value:
        return LldbValue(self.raw.GetChildMemberWithName(name))

    def scalar(self) -> int:
        error = lldb.SBError()
        number = self.raw.GetValueAsUnsigned(error)
        if error.Fail():
            raise Invalid(f"no memory at {self.address():#x}")
        return int(number)

    def elements(self) -> list[int]:
        indices = range(self.raw.GetNumChildren())
        return [self.raw.GetChildAtIndex(index).GetValueAsUnsigned() for index in indices]

    def variant(self) -> tuple[str, Value]:
        if self.type.GetTypeClass() == lldb.eTypeClassEnumeration:
            number = self.scalar()
            for member in self.type.GetEnumMembers():
                if member.GetValueAsUnsigned() == number:
                    return member.GetName(), self
        else:
            # A union of `$variant$TAG`s. One without a tag takes every other value.
            variants = dict(self["$variants$"].fields())
            tag = next(
                (it["$discr$"] for it in variants.values() if "$discr$" in it.offsets()), None
            )
            chosen = variants.get(
                f"$variant${tag.scalar() if tag else ''}", variants.get("$variant$")
            )
            if chosen is not None:
                fields = chosen["value"]
                return variant_name(fields.type_name()), fields
        raise Invalid(f"no variant of {self.type_name()}")

    def at(self, kind: lldb.SBType, address: int) -> Value:
        return LldbValue(self.raw.CreateValueFromAddress("item", address, kind))

    def pointee_at(self, address: int) -> Value:
        return self.at(self.type.GetPointeeType(), address)

    def argument_at(self, address: int) -> Value:
        return self.at(self.type.GetTemplateArgumentType(0), address)

    def named_at(self, type_name: str, address: int) -> Value:
        kind = self.target.FindFirstType(type_name)
        if not kind.IsValid():
            raise UnknownLayout(f"no type {type_name}")
        return self.at(kind, address)

    def sibling_at(self, address: int) -> Value:
        return self.at(self.type, address)

    def sibling_from(self, data: bytes) -> Value:
        return LldbValue(self.made_up("item", data, self.type))

    def made_up(self, name: str, data: bytes, kind: lldb.SBType) -> lldb.SBValue:
        held = lldb.SBData()
        order, width = self.target.GetByteOrder(), self.target.GetAddressByteSize()
        held.SetDataWithOwnership(lldb.SBError(), data, order, width)
        return self.raw.CreateValueFromData(name, held, kind)

    def static(self, path: str) -> Value:
        for found in self.target.FindGlobalVariables(path.rpartition("::")[2], 1000):
            if found.GetName().startswith(path):
                return LldbValue(found)
        raise Unreadable(f"no debug information for {path}")

    def memory(self, address: int, length: int) -> bytes:
        error = lldb.SBError()
        data = None
        if address + length < 1 << 64:
            data = self.target.GetProcess().ReadMemory(address, length, error)
        if data is None or len(data) < length:
            raise Invalid(f"no memory at {address:#x}")
        return bytes(data)


def variant_name(type_name: str) -> str:
    """`core::option::Option<a::B>::Some<a::B>:32` is a `Some`."""
    path, removed = type_name, 1
    while removed:
        path, removed = re.subn(r"<[^<>]*>", "", path)
    return path.rpartition("::")[2].partition(":")[0]


def subject(raw: lldb.SBValue) -> LldbValue:
    """LLDB applies a type's formatters to references to it too."""
    value = LldbValue(raw)
    while value.is_pointer():
        value = LldbValue(value.raw.Dereference())
    return value


def summary(raw: lldb.SBValue, _session: object) -> str:
    return view_of(subject(raw)).summary


class Children:
    def __init__(self, raw: lldb.SBValue, _session: object) -> None:
        self.raw = raw
        self.view = View("")

    def update(self) -> bool:
        self.view = view_of(subject(self.raw))
        # The children may differ at the next stop.
        return False

    def has_children(self) -> bool:
        return self.view.has_children()

    def num_children(self) -> int:
        return min(self.view.count(), (1 << 31) - 1)

    def get_child_index(self, name: str) -> int:
        if re.fullmatch(r"\[\d+\]", name):
            return int(name[1:-1])
        return next((at for at, child in enumerate(self.view.found) if child[0] == name), -1)

    def get_child_at_index(self, index: int) -> lldb.SBValue | None:
        if not 0 <= index < self.view.count():
            return None
        name, child = self.view.child(index)
        owner = LldbValue(self.raw)
        if isinstance(child, LldbValue):
            shown = child.raw.Clone(name)
            shown.SetPreferSyntheticValue(True)
            return shown
        if isinstance(child, int):
            kind = owner.target.GetBasicType(lldb.eBasicTypeUnsignedLongLong)
            return owner.made_up(name, struct.pack("=Q", child), kind)
        text = str(child).encode() + b"\0"
        kind = owner.target.GetBasicType(lldb.eBasicTypeChar).GetArrayType(len(text))
        return owner.made_up(name, text, kind)


def function_of(frame: lldb.SBFrame) -> str:
    """LLDB leaves the escapes of Rust's older mangling in place."""
    name: str = frame.GetFunctionName() or ""
    for escape, text in ("_$LT$", "<"), ("$LT$", "<"), ("$RF$", "&"), ("$u20$", " "), ("..", "::"):
        name = name.replace(escape, text)
    return name


class SelectUsersFrame:
    def __init__(self, _target: lldb.SBTarget, _arguments: object, _session: object) -> None:
        pass

    def handle_stop(self, context: lldb.SBExecutionContext, _output: lldb.SBStream) -> bool:
        thread = context.GetThread()
        trap = context.GetProcess().GetUnixSignals().GetSignalNumberFromName("SIGTRAP")
        is_signal = thread.GetStopReason() == lldb.eStopReasonSignal
        if is_signal and thread.GetStopReasonDataAtIndex(0) == trap:
            depth = users_frame(map(function_of, thread))
            if depth is not None:
                thread.SetSelectedFrame(depth)
        return True


def install(debugger: lldb.SBDebugger, script: dict[str, Any]) -> None:
    # LLDB finds a callback by name, starting from the script that it imported.
    is_first = "summary" not in script
    script.update(summary=summary, Children=Children, SelectUsersFrame=SelectUsersFrame)
    module = script["__name__"]
    category = debugger.GetCategory(CATEGORY) or debugger.CreateCategory(CATEGORY)
    options = lldb.eTypeOptionCascade
    for pattern in VIEWERS:
        types = lldb.SBTypeNameSpecifier(pattern, True)
        line = lldb.SBTypeSummary.CreateWithFunctionName(f"{module}.summary", options)
        category.AddTypeSummary(types, line)
        children = lldb.SBTypeSynthetic.CreateWithClassName(f"{module}.Children", options)
        category.AddTypeSynthetic(types, children)
    # The category enabled last comes first, and Rust's own takes every type.
    debugger.HandleCommand(f"type category enable {CATEGORY}")
    if is_first:
        command = f"target stop-hook add -P {module}.SelectUsersFrame"
        debugger.GetCommandInterpreter().HandleCommand(command, lldb.SBCommandReturnObject())
