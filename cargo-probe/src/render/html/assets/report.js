// What every page has: the theme, the keys and the address. Pages can be read without any script.
// Users' text is never put into markup: nodes are only moved, hidden or given plain text.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const onReady = (setUp) => addEventListener("DOMContentLoaded", setUp);
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Large data comes only when it is needed, and as a script, which is all that file: pages may load.
const loading = {};
function load(src) {
  return (loading[src] ??= new Promise((onload, fail) => {
    const onerror = () => fail(new Error(`${src} is missing from this report.`));
    document.head.append(element("script", { src, onload, onerror }));
  }));
}

// A browser may deny storage to a file: page. A choice then lasts for that page only.
function remember(storage, key, value) {
  try {
    if (value === undefined) return window[storage].getItem(`cargo-probe-${key}`);
    window[storage].setItem(`cargo-probe-${key}`, value);
  } catch {}
  return null;
}

// What a page shows is in its address, so that a link, a reload and going back all give it again.
const query = new URLSearchParams(location.search);
const searchOf = (parameters) => `?${parameters}`.replaceAll("%2F", "/").replace(/^\?$/, "");

function saveAddress(hash = location.hash, state = history.state) {
  // Safari throws at a hundred changes in ten seconds, which a held key can make.
  try {
    history.replaceState(state, "", location.pathname + searchOf(query) + hash);
  } catch {}
}

const hashOf = (place) => `#${encodeURI(place).replaceAll("#", "%23")}`;
function placeInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

// Where this tab keeps the last order and filter of an index of this report.
const viewKey = (page) => `view-${new URL(page, location.href).pathname}`;

// A link within the report keeps the chosen test, and one to an index keeps that index's view.
function linkTo(address) {
  const [page, hash] = address.split(/(?=#)/);
  const isIndex = page === "index.html" || page === "functions.html";
  const parameters = new URLSearchParams((isIndex && remember("sessionStorage", viewKey(page))) || "");
  parameters.delete("test");
  if (query.get("test")) parameters.set("test", query.get("test"));
  return page + searchOf(parameters) + (hash ?? "");
}

function setUpLinks() {
  const here = location.pathname.split("/").pop();
  for (const link of all('a[href*=".html"]:not(.index a)')) {
    const address = link.getAttribute("href");
    link.href = address.startsWith(`${here}#`) ? address.slice(here.length) : linkTo(address);
  }
}

function unfold(target) {
  for (let it = target; it; it = it.parentElement) if (it.matches("details")) it.open = true;
}

function isInView(target) {
  const box = target.getBoundingClientRect();
  return box.top >= document.querySelector("header").offsetHeight && box.bottom <= innerHeight;
}

// Puts it in the middle of what the header leaves free, or at the top of that if it is too tall.
function bringIntoView(target) {
  const top = document.querySelector("header").offsetHeight;
  const box = target.getBoundingClientRect();
  scrollBy(0, box.top - top - Math.max(4, (innerHeight - top - box.height) / 2));
}

function setUpTheme(button) {
  button.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    remember("localStorage", "theme", root.dataset.theme);
  });
}

// A key presses or focuses the element that lists it in `data-key`.
function onKey(event) {
  // Many keyboards type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const isChord = event.metaKey || event.ctrlKey || event.altKey;
  if (isChord && !event.getModifierState("AltGraph")) return;
  if (event.target.matches?.("input")) return;
  const target = all("[data-key]").find((it) => it.dataset.key.split(" ").includes(event.key));
  if (!target || !target.getClientRects().length) return;
  event.preventDefault();
  if (!target.matches("input")) return target.click();
  target.focus();
  target.select();
}

// Before the first paint, so that the page does not flash in the other theme.
root.classList.add("has-script");
root.dataset.theme = remember("localStorage", "theme") ?? "";

onReady(() => {
  setUpTheme(byId("theme"));
  setUpLinks();
  addEventListener("keydown", onKey);

  // The header grows when its words wrap, and what is scrolled to must stay clear of it.
  const header = document.querySelector("header");
  const measure = () => root.style.setProperty("--header", `${header.offsetHeight}px`);
  new ResizeObserver(measure).observe(header);

  const openPlace = () => unfold(byId(placeInAddress()));
  addEventListener("hashchange", openPlace);
  openPlace();
});
