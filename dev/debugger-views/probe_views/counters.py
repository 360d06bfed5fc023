"""Units and their counters. A slot is named from its unit's table, which needs no tool."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from .sites import all_probes, kind, location
from .values import Invalid, Items, Unreadable, Value
from .view import Child, View, attempt, shows

MAX_SLOTS = 1 << 17
ARMED_BIT = 1 << 63


class Unit:
    def __init__(self, value: Value) -> None:
        self.value = value
        self.slots = value["slots"].number()
        if self.slots > MAX_SLOTS:
            raise Invalid(f"{self.slots} slots")

    def first_slot(self) -> int:
        return self.value["first_slot"].number()

    def site_of_registry(self) -> Value | None:
        address = self.value["probes"].number()
        if address == 0:
            return None
        known = self.value.named_at("probe_core::probe::UnitProbes", address)
        probes = known["sorted_by_slot"].slice()
        return probes[0].follow()["site"] if len(probes) else None

    def function(self) -> str:
        site = self.site_of_registry()
        if site is not None:
            return site["function"].text()
        # It names an item nested in the function.
        start, length = self.value["type_name"].number(), self.value["type_name_length"].number()
        item = self.value.text_at(start, length)
        return item.rpartition("::")[0].replace("::{{closure}}", "") or "(not registered)"

    @cached_property
    def sites(self) -> dict[int, list[tuple[str, str]]]:
        """The kind and the location of what each slot counts."""
        table = self.value["table"].text()
        if not table:
            site = self.site_of_registry()
            return {} if site is None else {0: [(kind(site), location(site["section"]))]}
        cfgs = self.value["cfgs"].slice().numbers()
        sites: dict[int, list[tuple[str, str]]] = {}
        file, decision, is_compiled = "", "", True
        for line in table.split("\n"):
            word, _, rest = line.partition(" ")
            numbers = rest.split(" ")
            if word == "file":
                file = rest
            elif word in ("cfg", "always"):
                is_compiled = word == "always" or bool(cfgs[int(rest)])
            elif not is_compiled:
                continue
            elif word == "decision":
                decision = f"{file}:{numbers[0]}:{numbers[1]}"
            elif word == "path":
                sites.setdefault(int(numbers[0]), []).append(("Path", decision))
            # Code without probes has a section too, but no slot before it.
            elif word[:1].isupper() and len(numbers) > 4:
                name = f"Arm({numbers[5]})" if word == "Arm" else word
                place = f"{file}:{numbers[1]}:{numbers[2]}"
                sites.setdefault(int(numbers[0]), []).append((name, place))
        return sites

    def describe_slot(self, slot: int) -> str:
        sites = self.sites.get(slot, [])
        return ", ".join(f"{name} at {place}" for name, place in sites) or "compiled out"


class Slots:
    """Finds the unit of a slot of the process, reading no more units than it must."""

    def __init__(self, near: Value) -> None:
        self.unread = self.units(near)
        self.read: list[tuple[int, Unit]] = []

    @staticmethod
    def units(near: Value) -> Iterator[Unit]:
        seen = set()
        address = near.static("probe_core::counting::unit::NEWEST").number()
        while address and address not in seen:
            seen.add(address)
            unit = near.named_at("probe_core::counting::unit::Unit", address)
            yield Unit(unit)
            address = unit["older"].number()
        # Only the registry knows those of run-time probes, which tend to come last.
        probes = all_probes(near)
        for index in reversed(range(len(probes))):
            link = probes[index].follow()["unit"]
            if link.number() not in seen:
                seen.add(link.number())
                yield Unit(link.follow())

    def describe(self, slot: int) -> str:
        for first, unit in self.read:
            if first <= slot < first + unit.slots:
                return unit.describe_slot(slot - first)
        for unit in self.unread:
            first = unit.first_slot()
            self.read.append((first, unit))
            if first <= slot < first + unit.slots:
                return unit.describe_slot(slot - first)
        raise Unreadable("in no unit")

    def name(self, slot: int) -> str:
        return f"[{slot}: {attempt(lambda: self.describe(slot))}]"


@shows("probe_core::counting::unit::UnitRef")
def unit_ref(value: Value) -> View:
    unit = Unit(value.follow())
    place = f" at {unit.sites[0][0][1]}" if 0 in unit.sites else ""
    lost = ", counts lost" if unit.value["counts_lost"].number() else ""
    return View(f"{unit.function()}{place}, slots={unit.slots}{lost}")


@shows("probe_core::counting::machine::version::Frame")
def frame(value: Value) -> View:
    start = value["counters"]
    address = Items(start.pointee_at, (start.scalar() - 8) % (1 << 64), 1, 1).numbers()[0]
    value.memory(address, 1)
    unit = Unit(value.named_at("probe_core::counting::unit::Unit", address))
    words = Items(start.pointee_at, start.scalar(), unit.slots, unit.slots).numbers()
    counts = [word % ARMED_BIT for word in words]
    return View(
        f"counters of {unit.function()}",
        lambda: ((f"[{slot}: {unit.describe_slot(slot)}]", it) for slot, it in enumerate(counts)),
    )


@shows("probe_core::counts::Counts")
def counts(value: Value) -> View:
    ran = [(slot, count) for slot, count in enumerate(value["by_slot"].vec().numbers()) if count]
    slots = Slots(value)
    return View(f"size={len(ran)}", lambda: ((slots.name(slot), count) for slot, count in ran))


@shows("probe_core::counting::ledger::Extent")
def extent(value: Value) -> View:
    words, used = value["words"].slice().numbers(), value["used"].number()
    if used > len(words):
        raise Invalid(f"size {used} exceeds capacity {len(words)}")

    def counters() -> Iterator[Child]:
        slots, at = Slots(value), 0
        while at < used and words[at]:
            length, first = divmod(words[at], 1 << 32)
            for slot, count in enumerate(words[at + 2 : at + 2 + length], first):
                if count % ARMED_BIT:
                    yield slots.name(slot), count % ARMED_BIT
            at += 2 + length

    return View(f"size={used}, capacity={len(words)}", counters)
