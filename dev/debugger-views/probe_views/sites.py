"""Probes, their places in the source, and the registry."""

from __future__ import annotations

from collections.abc import Iterator

from .values import Invalid, Items, Value
from .view import Child, Row, View, attempt, shows


def position(pair: Value) -> str:
    return f"{pair['__0'].number()}:{pair['__1'].number()}"


def location(section: Value) -> str:
    file, start = section["file"].text(), position(section["start"])
    return f"{file}:{start}" if file or start != "0:0" else "(no source)"


def kind(site: Value) -> str:
    name = site["kind"].variant()[0]
    outcome = site["outcome"].option()
    if outcome is None:
        return name
    name, fields = outcome.variant()
    return f"Arm({fields['__0'].number()})" if name == "Arm" else name


def describe_site(site: Value) -> str:
    """As `Site` displays, and an event with its name."""
    event = site["event_name"].option()
    what = kind(site) if event is None else f"{kind(site)} {event.text()}"
    return f"{what} at {location(site['section'])} in {site['function'].text()}"


def describe_probe(data: Value) -> str:
    return f"#{data['id'].number()} {describe_site(data['site'])}"


def all_probes(near: Value) -> Items:
    registry = near.static("probe_core::registry::REGISTRY")
    return registry.inner("probe_core::registry::Registry")["probes"].vec()


def describe_id(near: Value, number: int) -> str:
    def look_up() -> str:
        probes = all_probes(near)
        if number >= len(probes):
            return "<not in the registry>"
        return describe_site(probes[number].follow()["site"])

    return f"#{number} {attempt(look_up)}"


@shows("probe_model::source::SourceSection")
def section(value: Value) -> View:
    start = location(value)
    return View(start if start == "(no source)" else f"{start}-{position(value['end'])}")


@shows("probe_model::site::Site")
def site(value: Value) -> View:
    def children() -> Iterator[Child]:
        yield "section", value["section"]
        pattern = value["pattern"].option()
        if pattern is not None:
            yield "pattern", pattern.follow()
        for index, label in enumerate(value["labels"].vec()):
            yield f"label {index}", label.text()

    return View(describe_site(value), children)


@shows("probe_core::probe::Probe")
def probe(value: Value) -> View:
    return View(describe_probe(value.follow()))


@shows("probe_core::probe::ProbeId")
def probe_id(value: Value) -> View:
    return View(describe_id(value, value.number()))


@shows("probe_core::registry::Registry")
def registry(value: Value) -> View:
    return Row(value["probes"].vec())


@shows("probe_core::decision::Decision")
def decision(value: Value) -> View:
    site = value.follow()["site"]
    summary = f"Decision at {location(site['section'])} in {site['function'].text()}"

    def children() -> Iterator[Child]:
        for field, name in ("conditions", "condition"), ("paths", "path"):
            yield from ((f"{name} {index}", it) for index, it in enumerate(site[field].vec()))

    return View(summary, children)


@shows("probe_model::decision::EvaluationPath")
def evaluation_path(value: Value) -> View:
    evaluated, values, result = (value[it].number() for it in ("evaluated", "values", "result"))
    if not 0 < evaluated < 1 << 16 or values & ~evaluated or result > 1:
        raise Invalid(f"values {values:#x} of conditions {evaluated:#x}")
    bits = range(evaluated.bit_length())
    letters = ("FT"[values >> bit & 1] if evaluated >> bit & 1 else "-" for bit in bits)
    return View(f"{' '.join(letters)} -> {'true' if result else 'false'}")
