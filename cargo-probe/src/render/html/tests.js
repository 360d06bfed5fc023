// The tests of a line, and narrowing to one test. `runners` is from names.js.
// The choice is in the address, so it needs no storage and a link can share it.
"use strict";

const chosenName = new URLSearchParams(location.search).get("test") || null;
const chosen = runners.findIndex(([name]) => name === chosenName);
const queryFor = (name) => `?${new URLSearchParams({ test: name })}`;

function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function setUpPicker(form) {
  const input = form.elements.test;
  // Thousands of options would slow every page that never needs them.
  const fill = () => runners.forEach(([name]) => input.list.append(new Option("", name)));
  input.addEventListener("focus", fill, { once: true });
  input.addEventListener("change", () => form.requestSubmit());
  input.addEventListener("keydown", (event) => event.key === "Escape" && input.blur());
}

function toggleRunners(button, indices) {
  const row = button.parentElement;
  const open = row.querySelector(".runners");
  button.setAttribute("aria-expanded", !open);
  if (open) return open.remove();
  const list = element("ul", "", { className: "runners" });
  for (const index of indices) {
    const [name, isUnattributed] = runners[index];
    const item = element("li", "", { className: isUnattributed ? "unattributed" : "" });
    item.append(element("a", name, { href: `${queryFor(name)}#${row.id}` }));
    list.append(item);
  }
  row.querySelector("code").after(list);
}

// Returns how many lines the chosen test ran, and out of how many.
function narrowSource(runnersOf) {
  const counts = all(".count[title]");
  for (const count of counts) {
    const isOwn = runnersOf(count).includes(chosen);
    count.parentElement.classList.add(isOwn ? "own" : "other");
    count.textContent = isOwn ? "✓" : "–";
    count.removeAttribute("title");
  }
  return [all(".own").length, counts.length];
}

function narrowIndex() {
  for (const cell of all("td.share")) {
    const pair = cell.dataset.ran.split(" ").find((it) => it.startsWith(`${chosen}:`));
    const [ran, lines] = [Number(pair?.split(":")[1] ?? 0), cell.dataset.lines];
    cell.dataset.value = ran;
    cell.textContent = `${ran} of ${lines}`;
    cell.parentElement.classList.toggle("other", ran === 0);
    cell.parentElement.hidden = ran === 0;
  }
}

function narrow(source, runnersOf) {
  const notice = document.getElementById("narrowed");
  const [words, name, showAll] = notice.children;
  notice.hidden = false;
  name.textContent = chosenName;
  words.textContent = "No line in this report was run by";
  if (chosen >= 0) {
    words.textContent = "Showing only what was run by";
    if (source) words.textContent = `${narrowSource(runnersOf).join(" of ")} lines were run by`;
    else narrowIndex();
    for (const link of all('a[href*=".html"]')) link.search = queryFor(chosenName);
  }
  showAll.href = location.pathname.split("/").pop() || ".";
}

root.classList.toggle("narrowed", chosen >= 0);

addEventListener("DOMContentLoaded", () => {
  all("#picker").forEach(setUpPicker);
  const source = document.querySelector(".source");
  const sets = source?.dataset.sets.split(" ");
  const runnersOf = (count) => sets[count.dataset.set]?.split(",").map(Number) ?? [];
  source?.addEventListener("click", ({ target }) => {
    if (target.matches("button.count")) toggleRunners(target, runnersOf(target));
  });
  if (chosenName !== null) narrow(source, runnersOf);
});
