// Matching names, a field with a list of matches, and the search for files and functions.
"use strict";

const MAX_MATCHES = 50;

// Something that can be found. `own` is its name without module or folder, and `place` its file.
const findable = (name, own, place = "") => ({ name, own, text: `${name} ${place}`.toLowerCase() });
const lastPart = (name) => name.slice(name.search(/[^: ]*$/));
const findableFile = (path) => findable(path, path.slice(path.lastIndexOf("/") + 1));
const findableFunction = (name, path) => findable(name, lastPart(name), path);

// The items that have every word of `typed`. Exact names come first, and ties keep their order.
function bestMatches(items, typed) {
  const exact = typed.trim();
  const whole = exact.toLowerCase();
  const words = whole.split(/\s+|::/).filter(Boolean);
  if (!words.length) return items;
  const last = words.at(-1).replace(/.*\/(?=.)/, "");

  function rank(item) {
    const [name, own] = [item.name.toLowerCase(), item.own.toLowerCase()];
    const tests = [
      item.name === exact,
      item.own === exact,
      own === last && name.endsWith(whole) && !/\w/.test(name.at(-whole.length - 1) ?? ""),
      own === last,
      own === `${last}.rs` || words.includes(own),
      own.startsWith(last),
      own.includes(last),
      words.every((word) => name.includes(word)),
      true,
    ];
    return tests.indexOf(true);
  }

  const ranks = [];
  for (const item of items) {
    if (words.every((word) => item.text.includes(word))) (ranks[rank(item)] ??= []).push(item);
  }
  return ranks.flat();
}

// `find` gives the matches of a text, and `describe` the address and the contents of one. Only
// Enter or a click chooses, and only ever a whole match.
function setUpChooser(input, { find, describe, nothing }) {
  const list = byId(input.getAttribute("aria-controls"));
  let [options, active, cameFrom, updated] = [[], 0, null, null];

  function activate(at) {
    options[active]?.setAttribute("aria-selected", false);
    active = (at + options.length) % options.length;
    options[active].setAttribute("aria-selected", true);
    options[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[active].id);
  }

  function show(links, remark) {
    options = links;
    list.replaceChildren(...links, ...(remark ? [element("p", { role: "status" }, remark)] : []));
    list.hidden = !list.firstChild;
    input.setAttribute("aria-expanded", !list.hidden);
    input.removeAttribute("aria-activedescendant");
    if (links.length) activate(0);
  }

  async function update() {
    const typed = input.value;
    let found;
    try {
      found = await find(typed);
    } catch (error) {
      return show([], error.message);
    }
    if (input.value !== typed || document.activeElement !== input) return;
    const links = found.slice(0, MAX_MATCHES).map((item, at) => {
      const [href, ...contents] = describe(item);
      return element("a", { href, id: `${list.id}-${at}`, role: "option", tabIndex: -1 }, ...contents);
    });
    const more = found.length - links.length;
    if (more) show(links, `${more} more. Type more of the name to see them.`);
    else show(links, !found.length && typed.trim() ? nothing : "");
  }

  function leave() {
    input.value = "";
    input.blur();
    cameFrom?.focus({ preventScroll: true });
  }

  input.addEventListener("focus", (event) => {
    cameFrom = event.relatedTarget;
    updated = update();
  });
  input.addEventListener("input", () => (updated = update()));
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      event.preventDefault();
      activate(active + step);
    } else if (event.key === "Escape") {
      leave();
    } else if (event.key === "Enter") {
      event.preventDefault();
      // A quick typist is there before the names have loaded.
      await updated;
      options[active]?.click();
    }
  });
  // The field keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    if (!target.closest("a")) return;
    cameFrom = null;
    setTimeout(leave);
  });
}

function searchable() {
  const files = catalog.files.map(([path, page, figure]) => {
    return Object.assign(findableFile(path), { address: page, figure });
  });
  const functions = catalog.functions.map(([name, file, line, , , [figure]]) => {
    const [path, page] = catalog.files[file];
    const rest = { place: `${path}:${line}`, address: `${page}#L${line}`, figure };
    return Object.assign(findableFunction(name, path), rest);
  });
  // A function with a part that is not measured is found once, as the function.
  const names = new Set(functions.map((it) => it.name));
  const uncounted = catalog.uncounted
    .filter(([name]) => !names.has(name) && names.add(name))
    .map(([name, place, address, why]) => {
      const item = name.endsWith(".rs") ? findableFile(name) : findableFunction(name, place);
      return Object.assign(item, { place, address, why });
    });
  return [...files, ...functions, ...uncounted];
}

function setUpSearch(input) {
  let items = null;
  async function find(typed) {
    await load("catalog.js");
    items ??= searchable();
    // A place as the compiler prints it: `src/lib.rs:12` or `src/lib.rs:12:5`.
    const [, path, line] = typed.trim().match(/^(.+?):(\d+)(:\d+)?$/) ?? [];
    if (!line) return typed.trim() ? bestMatches(items, typed) : [];
    const files = bestMatches(items.slice(0, catalog.files.length), path);
    return files.map((it) => ({ ...it, own: `${it.own}:${line}`, address: `${it.address}#L${line}` }));
  }

  function describe({ name, own, place, address, figure, why }) {
    const [, , percent, grade] = figure ?? [];
    return [
      linkTo(address),
      element("b", {}, own),
      element("span", { className: grade ?? "empty" }, percent ?? why ?? ""),
      element("small", {}, place ? `${name} · ${place}` : name),
    ];
  }
  setUpChooser(input, { find, describe, nothing: "No file or function matches." });
}

onReady(() => setUpSearch(byId("search")));
