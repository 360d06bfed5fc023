// The indexes of files and of functions: folders, order, filter and place, all kept in the address.
//
// An entry is something findable with a `key` for the address, the `values` of its columns, a
// `row`, and for a folder its `children`. Only the rows that are listed are in the document.
"use strict";

// A browser lays a table out as a whole, so a longer one would make every key slow.
const ROWS_AT_FIRST = 200;
// Up to this many files start as a plain list, and up to this many rows start unfolded.
const MAX_PLAIN_FILES = 20;
const MAX_UNFOLDED_ROWS = 60;

const collator = new Intl.Collator(undefined, { numeric: true });

// Every entry, and those at the top of the tree.
function readFiles(table) {
  const [entries, top, folders] = [[], [], []];
  for (const row of [...table.tBodies[0].rows]) {
    const [key, depth] = [row.getAttribute("data-path"), Number(row.getAttribute("data-depth"))];
    const numbers = [];
    for (let cell = row.firstElementChild; (cell = cell.nextElementSibling); ) {
      numbers.push(Number(cell.getAttribute("data-value") ?? NaN));
    }
    const entry = Object.assign(findableFile(key), { key, row, values: [key, ...numbers] });
    entry.parent = folders[depth - 1];
    (entry.parent?.children ?? top).push(entry);
    if (row.matches(".group")) folders[depth] = Object.assign(entry, { children: [] });
    entries.push(entry);
  }
  return { entries, top };
}

function readFunctions() {
  // The figure whose misses have a column of their own.
  const main = document.body.matches(".has-mutants") ? -1 : 0;
  const entries = catalog.functions.map((record) => {
    const [name, file, line, calls, , figures] = record;
    const [path, lines] = [catalog.files[file][0], figures[0]?.[1] ?? 0];
    const [covered, total] = figures.at(main) ?? [0, 0];
    const values = [name, calls, total - covered, ...figures.map((it) => (it ? it[0] / it[1] : NaN))];
    return Object.assign(findableFunction(name, path), { key: `${path}:${line}`, values, record, lines });
  });
  return { entries, top: entries };
}

// The cell that parts.html makes for a file.
function ratioCell(figure) {
  if (!figure) return element("td", { className: "ratio empty" }, "–");
  const [covered, total, percent, grade] = figure;
  const words = [element("b", {}, percent), " ", element("small", {}, `${covered}/${total}`)];
  const cell = element("td", { className: `ratio ${grade}` }, ...words);
  cell.dataset.value = (100 * covered) / total;
  return cell;
}

// Only rows that are listed get bars. In the markup of thousands, they would slow the page's load.
function addBars(row) {
  const model = document.querySelector(".cards .bar");
  for (const cell of all(".ratio[data-value]", row)) {
    cell.appendChild(model.cloneNode(true)).firstChild.setAttribute("width", `${cell.dataset.value}%`);
  }
}

function functionRow({ record: [name, file, line, calls, isConst, figures], key, own, values }) {
  const parts = name.slice(0, name.length - own.length).split(/(?<=::)/);
  const module = element("span", { className: "folder" }, ...parts.flatMap((it) => [it, element("wbr")]));
  const link = element("a", { href: `${catalog.files[file][1]}#L${line}` }, module, own);
  const title = "Never called at run time, but the compiler may have evaluated it";
  const badge = isConst && !calls ? [element("span", { className: "badge", title }, "const fn")] : [];
  return element(
    "tr",
    {},
    element("td", { className: "name" }, link, " ", ...badge, element("small", {}, key)),
    element("td", { className: calls ? "number" : "number never" }, calls || "never"),
    element("td", { className: values[2] ? "number" : "number zero" }, values[2]),
    ...figures.map(ratioCell),
  );
}

// Gives each entry the number of its lines that the chosen test `ran`, as a last value.
function addShares(entries, kind) {
  const own = new RegExp(`(?:^| )${chosen}:(\\d+)`);
  const leaves = entries.filter((entry) => !entry.children);
  leaves.forEach((leaf, at) => {
    const lines = leaf.lines ?? catalog.files[at][2]?.[1] ?? 0;
    const ran = Number(shares[kind][at].match(own)?.[1] ?? 0);
    Object.assign(leaf, { ran, lines });
    for (let it = leaf.parent; it; it = it.parent) {
      Object.assign(it, { ran: (it.ran ?? 0) + ran, lines: (it.lines ?? 0) + lines });
    }
  });
  for (const entry of entries) entry.values.push(entry.ran);
}

class Index {
  constructor(table, { entries, top }) {
    Object.assign(this, { table, entries, top });
    this.leaves = entries.filter((entry) => !entry.children && entry.ran !== 0);
    this.headings = all("th", table);
    this.entryOf = new WeakMap();
    this.hasFolders = top.length < entries.length;
  }

  get view() {
    if (!this.hasFolders) return "list";
    const asked = ["tree", "list"].find((view) => view === query.get("view"));
    return asked ?? (this.leaves.length > MAX_PLAIN_FILES ? "tree" : "list");
  }

  get filter() {
    return query.get("filter")?.trim() ?? "";
  }

  // A folder's totals would not be those of its matches, so matches are always a list.
  get isTree() {
    return this.view === "tree" && !this.filter;
  }

  get limit() {
    return Math.max(ROWS_AT_FIRST, Number(query.get("rows")) || 0);
  }

  static nameOf(heading) {
    return heading.textContent.toLowerCase().replace("/", "").replaceAll(" ", "-");
  }

  get sortedBy() {
    return this.headings.find((heading) => Index.nameOf(heading) === query.get("sort"));
  }

  get order() {
    const asked = ["ascending", "descending"].find((order) => order === query.get("order"));
    return asked ?? this.sortedBy?.dataset.first;
  }

  // The address names the folders that are not as they start.
  get foldersStartOpen() {
    return this.leaves.length <= MAX_UNFOLDED_ROWS;
  }

  isOpen(folder) {
    const isNamed = (as) => query.getAll(as).includes(folder.key);
    return this.foldersStartOpen ? !isNamed("closed") : isNamed("open");
  }

  setOpen(folder, isOpen) {
    const name = this.foldersStartOpen ? "closed" : "open";
    query.delete(name, folder.key);
    if (isOpen !== this.foldersStartOpen) query.append(name, folder.key);
  }

  sorted(entries) {
    const [column, sign] = [this.sortedBy?.cellIndex, this.order === "ascending" ? 1 : -1];
    if (column === undefined) return entries;
    return [...entries].sort((first, second) => {
      const [a, b] = [first.values[column], second.values[column]];
      if (column === 0) return sign * collator.compare(a, b);
      // A row with nothing to cover is neither good nor bad, so it comes last either way.
      return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b);
    });
  }

  listed() {
    if (!this.isTree) return this.sorted(bestMatches(this.leaves, this.filter));
    const walk = (siblings) => {
      const foldersFirst = siblings.filter((it) => it.ran !== 0).sort((a, b) => !a.children - !b.children);
      const withContents = (it) => (it.children && this.isOpen(it) ? [it, ...walk(it.children)] : [it]);
      return this.sorted(foldersFirst).flatMap(withContents);
    };
    return walk(this.top);
  }

  rowOf(entry) {
    const row = (entry.row ??= functionRow(entry));
    if (!this.entryOf.has(row)) {
      this.entryOf.set(row, entry);
      row.style.setProperty("--depth", row.dataset.depth ?? 0);
      addBars(row);
      for (const link of all("a", row)) link.href = linkTo(link.getAttribute("href"));
      if (isNarrowed) row.append(element("td", { className: "share" }, `${entry.ran} of ${entry.lines}`));
    }
    if (entry.children) row.querySelector("button").setAttribute("aria-expanded", this.isOpen(entry));
    return row;
  }

  draw() {
    const listed = this.listed();
    const rows = document.createDocumentFragment();
    // Emptying the table first spares the browser from updating it for each row that leaves.
    this.table.tBodies[0].replaceChildren();
    for (const entry of listed.slice(0, this.limit)) rows.append(this.rowOf(entry));
    this.table.tBodies[0].append(rows);
    this.table.dataset.view = this.isTree ? "tree" : "list";

    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.sortedBy?.setAttribute("aria-sort", this.order);
    for (const button of all("#views button")) {
      button.setAttribute("aria-pressed", button.value === this.table.dataset.view);
      button.disabled = Boolean(this.filter);
    }
    const total = counted(this.leaves.length, this.table.id.slice(0, -1));
    byId("listed").textContent = this.filter ? `${listed.length} of ${total}` : total;
    byId("nothing").hidden = listed.length > 0;
    byId("more").hidden = listed.length <= this.limit;
    byId("more").textContent = `Show more (${this.limit} of ${listed.length} rows are shown)`;
  }

  // Sets each of `parameters` in the address, or removes it if it is empty, and shows the result.
  change(parameters, hash = "") {
    for (const [name, value] of Object.entries(parameters)) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    this.draw();
    this.save(hash);
  }

  save(hash) {
    saveAddress(hash, { scrollY });
    remember("sessionStorage", viewKey(`${this.table.id === "files" ? "index" : "functions"}.html`), query);
  }

  // Lists the row of the place in the address, and returns it. A folder may have no row of its own.
  revealPlace() {
    const place = placeInAddress();
    const isFolder = place.endsWith("/");
    const isMeant = (it) => (isFolder ? it.key.startsWith(place) && (this.isTree || !it.children) : it.key === place);
    const entry = this.entries.find((it) => it.ran !== 0 && isMeant(it));
    if (!entry) return null;
    if (this.isTree) {
      const innermost = entry.children && !history.state ? entry : entry.parent;
      for (let it = innermost; it; it = it.parent) this.setOpen(it, true);
    }
    const at = this.listed().indexOf(entry);
    if (at >= this.limit) query.set("rows", at + ROWS_AT_FIRST);
    this.draw();
    return at < 0 ? null : entry.row;
  }

  // Going back gives the very same view. A link to a row brings that row into view.
  restore() {
    byId("filter").value = query.get("filter") ?? "";
    const row = this.revealPlace();
    if (!row) this.draw();
    row?.querySelector("a, button").focus({ preventScroll: true });
    if (history.state) scrollTo(0, history.state.scrollY);
    else if (!row) byId(placeInAddress())?.scrollIntoView();
    else if (!isInView(row)) bringIntoView(row);
    this.save();
  }
}

function setUpFilter(input, index) {
  const apply = () => index.change({ filter: input.value, rows: "" });
  input.addEventListener("input", apply);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    const first = index.table.querySelector("tbody :is(a, button)");
    if (event.key === "Enter") return first?.click();
    if (event.key === "ArrowDown") return first?.focus();
    input.value = "";
    input.blur();
    apply();
  });
}

function setUpControls(index) {
  for (const heading of index.headings) {
    heading.addEventListener("click", () => {
      const opposite = { ascending: "descending", descending: "ascending" };
      const order = opposite[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
      index.change({ sort: Index.nameOf(heading), order, rows: "" });
    });
  }
  for (const button of all("#views button")) {
    button.addEventListener("click", () => index.change({ view: button.value, rows: "" }));
  }
  const body = index.table.tBodies[0];
  byId("more").addEventListener("click", () => {
    const [shown, top] = [index.limit, scrollY];
    index.change({ rows: shown * 2 });
    body.rows[shown].querySelector("a, button").focus({ preventScroll: true });
    scrollTo(0, top);
  });
  body.addEventListener("click", ({ target }) => {
    const entry = index.entryOf.get(target.closest("tr"));
    if (target.closest("a")) return index.save(hashOf(entry.key));
    if (!entry?.children) return;
    index.setOpen(entry, !index.isOpen(entry));
    index.change({});
    entry.row.querySelector("button").focus({ preventScroll: true });
  });
  body.addEventListener("keydown", (event) => {
    const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const next = way && event.target.closest("tr")[way];
    if (!next) return;
    event.preventDefault();
    next.querySelector("a, button").focus();
  });
}

// The rows come after the browser would have restored the place.
history.scrollRestoration = "manual";

onReady(async () => {
  const table = document.querySelector("table.index");
  const isFiles = table.id === "files";
  try {
    if (isNarrowed || !isFiles) await Promise.all([load("catalog.js"), isNarrowed && load("shares.js")]);
  } catch (error) {
    return Object.assign(byId("nothing"), { textContent: error.message, hidden: false });
  }
  const contents = isFiles ? readFiles(table) : readFunctions();
  if (isNarrowed) addShares(contents.entries, table.id);
  const index = new Index(table, contents);
  // Someone may have typed while the data was loading.
  if (byId("filter").value) query.set("filter", byId("filter").value);
  setUpFilter(byId("filter"), index);
  setUpControls(index);
  index.restore();
  addEventListener("hashchange", () => index.restore());
  addEventListener("scrollend", () => index.save());
});
