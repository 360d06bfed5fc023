"""Tapes, their marks, and the routes to them."""

from .sites import describe_id
from .values import Invalid, Items, Value
from .view import Row, View, name_in, shows

STEPS = ["Enter", "Return", "Unwind"]
NAME = 3
STEP_BITS = 2


def mark_at(value: Value, time: int) -> View:
    probe, step = divmod(value["probe_and_step"].number(), 1 << STEP_BITS)
    if step == NAME:
        if time >> 63:
            raise Invalid(f"call {time}")
        return View(f"The next mark is of call {time}")
    return View(f"{name_in(STEPS, step, 'step')} at time {time}: {describe_id(value, probe)}")


@shows("probe_core::tape::Mark")
def mark(value: Value) -> View:
    return mark_at(value, value["time"].number())


@shows("probe_core::tape::PackedMark")
def packed_mark(value: Value) -> View:
    return mark_at(value, value["time_high"].number() << 32 | value["time_low"].number())


@shows("probe_core::tape::Tape")
def tape(value: Value) -> View:
    header = value.follow()
    return Row(
        Items(
            lambda address: value.named_at("probe_core::tape::PackedMark", address),
            header.address() + header.size(),
            header["length"].number(),
            header["capacity"].number(),
        )
    )


@shows("probe_core::tape::writer::Route")
def route(value: Value) -> View:
    listener, probe = divmod(value.number(), 1 << 32)
    return View(f"listener {listener} for {describe_id(value, probe)}" if listener else "no route")
