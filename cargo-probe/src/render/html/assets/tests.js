// Narrowing the report to one test. `runners` is from names.js.
// The choice is in the address, so it needs no storage and a link can share it.
"use strict";

const askedFor = query.get("test")?.trim() || null;

// Who an address means: the one with that whole name, or else all whose name ends with it.
function runnersNamed(asked) {
  const having = (test) => [...runners.keys()].filter((at) => test(runners[at][0]));
  const exact = having((name) => name === asked);
  if (exact.length) return exact.slice(0, 1);
  return having((name) => name.endsWith(`::${asked}`) || name.endsWith(` ${asked}`));
}

const meant = askedFor ? runnersNamed(askedFor) : [];
const isNarrowed = meant.length === 1;
const chosen = isNarrowed ? meant[0] : -1;

// This page and this view of it, narrowed to the test of that name, or to none.
function addressFor(name, hash = location.hash) {
  const parameters = new URLSearchParams(query);
  if (name) parameters.set("test", name);
  else parameters.delete("test");
  return (location.pathname.split("/").pop() || "./") + searchOf(parameters) + hash;
}

function setUpPicker(input) {
  let items = null;
  const item = ([name]) => findable(name, lastPart(name));
  setUpChooser(input, {
    find: (typed) => bestMatches((items ??= runners.map(item)), typed),
    describe({ name, own }) {
      const [module, test] = [name.slice(0, -own.length), element("b", {}, own)];
      return [addressFor(name), element("div", {}, module, test)];
    },
    nothing: "No test that ran a line of this report matches.",
  });
}

function announceChoice(notice) {
  const [words, name, showAll] = notice.children;
  notice.hidden = false;
  name.textContent = isNarrowed ? runners[chosen][0] : askedFor;
  if (isNarrowed) words.textContent = "Showing only what was run by";
  else if (meant.length) words.textContent = `Showing all tests, because ${meant.length} are named`;
  else words.textContent = "Showing all tests, because none in this report is named";
  if (!isNarrowed) showAll.textContent = "Dismiss";
  // The view and the place change while the page is open.
  const aim = () => (showAll.href = addressFor(null));
  for (const type of ["pointerdown", "focus", "click"]) showAll.addEventListener(type, aim);
  aim();
}

root.classList.toggle("narrowed", isNarrowed);

onReady(() => {
  all("#picker").forEach(setUpPicker);
  if (askedFor) announceChoice(byId("narrowed"));
});
