// Runs before every page's own scripts, and defines what the tests' expressions use.
{
  const errors = [];
  // Captured, so that a file that fails to load counts too.
  addEventListener("error", (event) => errors.push(event.message ?? event.target.outerHTML), true);
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason?.stack)));
  window.alert = () => errors.push("a user's text ran as a script");

  const $ = (selector) => document.querySelector(selector);
  const $$ = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => $$(selector).map((element) => element.textContent);
  const visible = (selector) => $$(selector).filter((element) => element.checkVisibility());
  // The words that a reader sees.
  const shown = (selector) => visible(selector).map((it) => it.innerText.replace(/\s+/g, " ").trim());

  let isLeaving = false;
  addEventListener("beforeunload", () => (isLeaving = true));
  addEventListener("pageshow", () => (isLeaving = false));

  async function settled() {
    const frame = () => new Promise(requestAnimationFrame);
    if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
    await frame();
    await Promise.allSettled(Object.values(loading));
    await frame();
    await frame();
    return !isLeaving;
  }

  // Whether all of it is in the window, with nothing drawn over its middle.
  function isSeen(element) {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isInside = left >= 0 && right <= root.clientWidth && top >= 0 && bottom <= innerHeight;
    return isInside && element.contains(document.elementFromPoint(...middleOf(element)));
  }

  function middleOf(element) {
    const { x, y, width, height } = element.getClientRects()[0];
    return [x + width / 2, y + height / 2];
  }

  function pointOf(element) {
    if (!isSeen(element)) element.scrollIntoView({ block: "center" });
    if (!isSeen(element)) throw new Error(`${element.outerHTML} cannot be clicked`);
    return middleOf(element);
  }

  // What sticks out of the window, and the header's parts that are cut, tiny or over each other.
  function layoutFaults() {
    const faults = root.scrollWidth > root.clientWidth ? ["the page scrolls sideways"] : [];
    const parts = visible("header :is(.workspace, .file, .tabs a, input, button, output, #narrowed b)");
    for (const part of parts) {
      const name = part.id || part.textContent;
      const a = part.getBoundingClientRect();
      if (!isSeen(part)) faults.push(`${name} is out of view`);
      if (part.matches("input") && a.width < 120) faults.push(`${name} is ${a.width} wide`);
      for (const other of parts.slice(parts.indexOf(part) + 1)) {
        const b = other.getBoundingClientRect();
        const overlaps = a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
        if (overlaps) faults.push(`${name} overlaps ${other.id || other.textContent}`);
      }
    }
    const isCut = (it) => it.scrollWidth > it.clientWidth + 1;
    const cut = visible("h1, th, td, .cards > div, .row > div, .row code").filter(isCut);
    return [...faults, ...cut.map((it) => `${it.textContent} is cut`)];
  }

  // Each text whose contrast with what is behind it is below 4.5:1, by the formula of WCAG 2.
  function faintTexts() {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    function luminance(layers) {
      for (const [fillStyle, globalAlpha] of layers) {
        Object.assign(canvas, { fillStyle, globalAlpha }).fillRect(0, 0, 1, 1);
      }
      const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    }
    const hasText = (it) => [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const subjects = visible("body *").filter((it) => hasText(it) || it.placeholder);
    if (subjects.length < 10) throw new Error("there is hardly any text");
    const backgrounds = new Map([[null, [["white", 1]]]]);
    function layersOf(element) {
      if (!backgrounds.has(element)) {
        const [below, style] = [layersOf(element.parentElement), getComputedStyle(element)];
        backgrounds.set(element, [...below, [style.backgroundColor, below.at(-1)[1] * style.opacity]]);
      }
      return backgrounds.get(element);
    }
    const judged = new Set();
    return subjects.flatMap((subject) => {
      const layers = layersOf(subject);
      const { color } = getComputedStyle(subject, subject.placeholder && "::placeholder");
      if (judged.has(color + layers)) return [];
      judged.add(color + layers);
      const [behind, ink] = [luminance(layers), luminance([...layers, [color, layers.at(-1)[1]]])];
      const contrast = Math.max(ink / behind, behind / ink);
      return contrast < 4.5 ? [`${subject.cloneNode().outerHTML} has ${contrast.toFixed(2)}`] : [];
    });
  }

  Object.assign(window, { errors, $, $$, texts, visible, shown, settled, isSeen, pointOf, layoutFaults, faintTexts });
}
