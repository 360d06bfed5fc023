// The page of one file: going from miss to miss, and the tests of its lines.
"use strict";

// `stops` are the rows that the keys visit, and `nouns` what one and several of them are called.
function setUpStops(stops, nouns) {
  let current = null;

  function select(row) {
    current?.classList.remove("current");
    current = row;
    if (row) {
      unfold(row);
      row.classList.add("current");
      // Tab and a screen reader go on from here.
      row.tabIndex = -1;
      row.focus({ preventScroll: true });
    }
    const at = stops.indexOf(row);
    const total = counted(stops.length || "No", ...nouns);
    byId("position").textContent = at < 0 ? total : `${at + 1} of ${total}`;
  }

  // Goes on from the selected row while that is in view, or else from where the reader scrolled.
  function jump(step) {
    const top = document.querySelector("header").offsetHeight;
    const box = current?.getBoundingClientRect();
    const number = (row) => Number(row.id.slice(1));
    const isAhead =
      box && box.bottom > top && box.top < innerHeight
        ? (stop) => step * (number(stop) - number(current)) > 0
        : (stop) => step * (stop.getBoundingClientRect().top - top + 0.5) > 0;
    const ordered = step > 0 ? stops : [...stops].reverse();
    const target = ordered.find(isAhead) ?? ordered[0];
    select(target);
    bringIntoView(target);
    saveAddress(`#${target.id}`);
  }

  for (const [id, step] of [["next-miss", 1], ["previous-miss", -1]]) {
    byId(id).disabled = stops.length === 0;
    byId(id).addEventListener("click", () => jump(step));
  }
  const followAddress = () => select(byId(placeInAddress())?.closest(".row") ?? null);
  addEventListener("hashchange", followAddress);
  followAddress();
  // The browser may have gone to the line before the header had its height.
  const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  addEventListener("load", () => isNewVisit && current && !isInView(current) && bringIntoView(current));
}

function toggleRunners(button, indices) {
  const row = button.parentElement;
  const open = row.querySelector(".runners");
  button.setAttribute("aria-expanded", !open);
  if (open) return open.remove();
  const list = element("ul", { className: "runners" });
  for (const [name, isUnattributed] of indices.map((index) => runners[index])) {
    const link = element("a", { href: addressFor(name, `#${row.id}`) }, name);
    list.append(element("li", { className: isUnattributed ? "unattributed" : "" }, link));
  }
  row.querySelector("code").after(list);
}

// Ticks the lines that the chosen test ran, and returns the first row of each stretch of them.
function narrowSource(runnersOf) {
  const counts = all(".count[title]");
  const starts = [];
  let [ran, wasOwn] = [0, false];
  for (const count of counts) {
    const isOwn = runnersOf(count).includes(chosen);
    count.parentElement.classList.add(isOwn ? "own" : "other");
    count.textContent = isOwn ? "✓" : "–";
    count.removeAttribute("title");
    if (isOwn && !wasOwn) starts.push(count.parentElement);
    [ran, wasOwn] = [ran + isOwn, isOwn];
  }
  byId("narrowed").firstChild.textContent = `${ran} of ${counts.length} lines were run by`;
  return starts;
}

// The workspace leads to this file's row in the index, and each folder to its own.
function setUpPath(heading) {
  const inIndex = (path) => linkTo(`index.html${hashOf(path)}`);
  document.querySelector(".workspace").href = inIndex(heading.textContent);
  const folder = heading.querySelector(".folder");
  let path = "";
  const names = folder.textContent.match(/[^/]*\//g) ?? [];
  folder.replaceChildren(...names.map((name) => element("a", { href: inIndex((path += name)) }, name)));
}

onReady(() => {
  setUpPath(document.querySelector("h1"));
  const source = document.querySelector(".source");
  const sets = source?.dataset.sets.split(" ").map((set) => set.split(",").map(Number));
  const runnersOf = (count) => sets[count.dataset.set] ?? [];
  source?.addEventListener("click", ({ target }) => {
    if (target.matches("button.count")) toggleRunners(target, runnersOf(target));
  });
  if (isNarrowed && source) setUpStops(narrowSource(runnersOf), ["stretch", "stretches"]);
  else setUpStops(all(".stop"), ["miss", "misses"]);
});
