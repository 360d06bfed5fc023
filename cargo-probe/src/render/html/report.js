// Sorting, filtering, the theme and the keys. The pages can be read without any of it.
// Users' text is never put into markup here: nodes are only moved, hidden or given plain text.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A browser may deny storage to a file: page. A choice then lasts for that page only.
function remember(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(`cargo-probe-${key}`);
    localStorage.setItem(`cargo-probe-${key}`, value);
  } catch {}
  return null;
}

function setUpTheme(button) {
  button.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    remember("theme", root.dataset.theme);
  });
}

function setUpSorting(table) {
  const headings = all("th", table);
  const rows = [...table.tBodies[0].rows];
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sort(heading, order) {
    const sign = order === "ascending" ? 1 : -1;
    const compare = (a, b) => {
      if (a.value === undefined) return sign * collator.compare(a.text, b.text);
      // A row with nothing to cover is neither good nor bad, so it comes last either way.
      if (a.value === "" || b.value === "") return (a.value === "") - (b.value === "");
      return sign * (a.value - b.value);
    };
    const keyed = rows.map((row) => {
      const cell = row.cells[heading.cellIndex];
      return { row, value: cell.dataset.value, text: cell.textContent };
    });
    // Emptying the table first spares the browser from updating it for each row that leaves.
    table.tBodies[0].replaceChildren();
    for (const { row } of keyed.sort(compare)) table.tBodies[0].append(row);
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
  }

  const opposite = { ascending: "descending", descending: "ascending" };
  for (const heading of headings) {
    heading.addEventListener("click", () => {
      sort(heading, opposite[heading.getAttribute("aria-sort")] ?? heading.dataset.first);
    });
  }
}

function setUpFilter(input) {
  const rows = all("table.index tbody tr");
  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const name = row.cells[0].textContent.toLowerCase();
      row.hidden = row.matches(".other") || !words.every((word) => name.includes(word));
    }
    document.getElementById("nothing").hidden = rows.some((row) => !row.hidden);
  };
  input.addEventListener("input", apply);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key === "Enter") document.querySelector("table.index tr:not([hidden]) a")?.click();
  });
  // Going back to the page restores the field's text without an input event.
  addEventListener("pageshow", apply);
}

function setUpMisses(position) {
  const stops = all(".stop");
  let current = null;

  function select(row) {
    current?.classList.remove("current");
    current = row;
    current?.classList.add("current");
    const at = stops.indexOf(row);
    const total = `${stops.length || "No"} ${stops.length === 1 ? "miss" : "misses"}`;
    position.textContent = at < 0 ? total : `${at + 1} of ${total}`;
  }

  // Goes on from the selected row while that is in view, or else from where the reader scrolled.
  function jump(step) {
    const top = document.querySelector("header").offsetHeight;
    const box = current?.getBoundingClientRect();
    const from = box && box.bottom > top && box.top < innerHeight ? box.top : top - 0.5;
    const ordered = step > 0 ? stops : [...stops].reverse();
    const isAhead = (stop) => step * (stop.getBoundingClientRect().top - from) > 0;
    const target = ordered.find(isAhead) ?? ordered[0];
    select(target);
    target.scrollIntoView({ block: "center" });
    target.querySelector("mark")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    history.replaceState(null, "", `#${target.id}`);
  }

  for (const [id, step] of [["next-miss", 1], ["previous-miss", -1]]) {
    const button = document.getElementById(id);
    button.disabled = stops.length === 0;
    button.addEventListener("click", () => jump(step));
  }
  const followAddress = () => select(document.getElementById(location.hash.slice(1)));
  addEventListener("hashchange", followAddress);
  followAddress();
}

// A key presses or focuses the element that lists it in `data-key`.
function onKey(event) {
  // Many keyboards type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const isChord = event.metaKey || event.ctrlKey || event.altKey;
  if (isChord && !event.getModifierState("AltGraph")) return;
  if (event.target.matches?.("input, select")) return;
  const target = all("[data-key]").find((it) => it.dataset.key.split(" ").includes(event.key));
  if (!target || !target.getClientRects().length) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
}

// Before the first paint, so that the page does not flash in the other theme.
root.classList.add("has-script");
root.dataset.theme = remember("theme") ?? "";

addEventListener("DOMContentLoaded", () => {
  all("#theme").forEach(setUpTheme);
  all("table.index").forEach(setUpSorting);
  all("#filter").forEach(setUpFilter);
  all("#position").forEach(setUpMisses);
  addEventListener("keydown", onKey);
});
