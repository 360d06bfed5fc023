"""The profiler's buffers, zones, and records with narrow indices."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from itertools import islice

from .sites import describe_id
from .values import Invalid, Items, Value
from .view import Child, Row, View, attempt, name_in, record, shows

NONE = (1 << 32) - 1
COUNT_BITS = 28
ENDINGS = ["returned", "failed", "unwound", "cancelled", "suspended", "open"]
HISTOGRAM_PRECISION = 4
MOST_PLACES = 64

PROFILER = "probe_tools::profiler::"
RECORD = PROFILER + "record::"


def items(buffer: Value) -> Items:
    return buffer["__0"].vec()


def probe(field: Value) -> str:
    return "none" if field.number() == NONE else describe_id(field, field.number())


def index(field: Value) -> str | int:
    return "none" if field.number() == NONE else field.number()


@shows(RECORD + "buffer::Buffer<.+>")
def buffer(value: Value) -> View:
    return Row(items(value))


class Packed:
    def __init__(self, value: Value) -> None:
        self.value = value
        self.start, self.end = value["start"].number(), value["end"].number()
        flags, self.inside = divmod(value["shape"].number(), 1 << COUNT_BITS)
        self.is_resumed, self.ending = flags >= 8, name_in(ENDINGS, flags % 8, "ending")
        if self.end < self.start:
            raise Invalid("a zone that ends before it starts")

    def summary(self, ending: str) -> str:
        resumed = ", resumed" if self.is_resumed else ""
        times = f"{self.start}..{self.end} ns"
        return f"{times}, {probe(self.value['probe'])}, {self.inside} inside, {ending}{resumed}"


@shows(PROFILER + "zone::Packed")
def packed(value: Value) -> View:
    zone = Packed(value)
    # A store writes nothing to a zone between its start and its end.
    may_be_open = zone.start == zone.end and zone.inside == 0 and zone.ending == "returned"
    return View(zone.summary("not closed yet, or instant" if may_be_open else zone.ending))


def outermost(thread: Value, start: int, end: int) -> Iterator[Child]:
    """`Zone`s, made up in the debugger, so that each shows its own children and notes."""
    zones, address = thread["zones"].vec(), thread.address()
    model = thread.named_at(thread.type_name().rpartition("::")[0] + "::Zone", address)
    word = {4: "=I", 8: "=Q"}[model["index"].size()]
    while start < end:
        data = bytearray(model.size())
        for name, number in ("thread", address), ("index", start):
            struct.pack_into(word, data, model.offsets()[name], number)
        yield f"zone {start}", model.sibling_from(bytes(data))
        start += 1 + Packed(zones[start]).inside


def notes_of(thread: Value, zone: int) -> Iterator[Value]:
    notes = thread["notes"].vec()
    low, high = 0, len(notes)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if notes[middle]["zone"].number() < zone else (low, middle)
    while low < len(notes) and notes[low]["zone"].number() == zone:
        yield notes[low]
        low += 1


@shows(PROFILER + "zone::Zone")
def zone(value: Value) -> View:
    thread, at = value["thread"].follow(), value["index"].number()
    zones = thread["zones"].vec()
    own = Packed(zones[at])
    if at + own.inside >= len(zones):
        raise Invalid(f"{own.inside} zones inside zone {at} of {len(zones)}")

    def children() -> Iterator[Child]:
        yield from ((f"note {number}", it) for number, it in enumerate(notes_of(thread, at)))
        yield from outermost(thread, at + 1, at + 1 + own.inside)

    return View(own.summary(own.ending), children)


@shows(PROFILER + "zone::ThreadProfile")
def thread_profile(value: Value) -> View:
    zones, notes = len(value["zones"].vec()), len(value["notes"].vec())
    name = f'thread {value["number"].number()} "{value["name"].string()}"'
    return View(f"{name}, zones={zones}, notes={notes}", lambda: outermost(value, 0, zones))


@shows(PROFILER + "zone::Note")
def note(value: Value) -> View:
    site = value["probe"].follow()["site"]
    name = site["event_name"].option() or site["function"]
    return View(f"{name.text()} = {value['text'].string()}")


def text_range(note: Value) -> tuple[int, int]:
    start = note["text"]["__0"].number()
    return start, start + note["text"]["__1"].number()


@shows(RECORD + "store::StoredNote")
def stored_note(value: Value) -> View:
    start, end = text_range(value)
    return View(f"zone {index(value['zone'])}, {probe(value['probe'])}, text {start}..{end}")


@shows(RECORD + "store::Store")
def store(value: Value) -> View:
    zones, notes, text = (items(value[name]) for name in ("zones", "notes", "text"))

    def text_of(note: Value) -> str:
        start, end = text_range(note)
        if end > len(text):
            raise Invalid(f"text {start}..{end} of {len(text)}")
        return value.text_at(text.start + start, end - start)

    def children() -> Iterator[Child]:
        yield from ((name, field) for name, field in value.fields() if name != "text")
        for number, note in enumerate(notes):
            yield f"text of note {number}", text_of(note)

    return View(f"zones={len(zones)}, notes={len(notes)}", children)


@shows("probe_tools::threads::Thread")
def thread(value: Value) -> View:
    name = bytes(value["name"].elements()).partition(b"\0")[0]
    return View(f'thread {value["number"].number()} "{name.decode(errors="replace")}"')


@shows(RECORD + "paths::Path")
def path(value: Value) -> View:
    return record(value, "Path", probe=probe, caller=index, first_callee=index, next_sibling=index)


@shows(RECORD + "recorder::Call", RECORD + "recorder::Function")
def with_probe(value: Value) -> View:
    return record(value, value.type_name().rpartition("::")[2], probe=probe)


@shows(RECORD + "recorder::Frame")
def frame(value: Value) -> View:
    return record(value, "Frame", path=index, zone=index)


@shows(RECORD + "recorder::Recorder")
def recorder(value: Value) -> View:
    def places(field: Value) -> str:
        pairs = (f"#{id} -> {at}" for id, at in enumerate(items(field).numbers()) if at != NONE)
        shown = list(islice(pairs, MOST_PLACES))
        return ", ".join(shown + ["..." for _ in islice(pairs, 1)]) or "none"

    return record(value, "Recorder", places=lambda field: attempt(lambda: places(field)))


def least_in(bucket: int) -> int:
    shift = max((bucket >> HISTOGRAM_PRECISION) - 1, 0)
    return (bucket - (shift << HISTOGRAM_PRECISION)) << shift


@shows(PROFILER + "histogram::Histogram")
def histogram(value: Value) -> View:
    shortest, longest, counts = value["shortest"], value["longest"], value["buckets"].elements()
    if not any(counts):
        return View("count=0")
    if shortest.number() > longest.number():
        raise Invalid("the shortest duration exceeds the longest")
    return View(
        f"count={sum(counts)}, {shortest.number()}..={longest.number()} ns",
        lambda: ((f"[from {least_in(at)} ns]", it) for at, it in enumerate(counts) if it),
    )
