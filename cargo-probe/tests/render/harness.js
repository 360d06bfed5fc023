// Runs a test's script in a page, and leaves the result where `--dump-dom` shows it.
{
  const errors = [];
  // Captured, so that a file that fails to load counts too.
  addEventListener("error", (event) => errors.push(event.message ?? event.target.outerHTML), true);
  window.alert = () => errors.push("a user's text ran as a script");

  const $ = (selector) => document.querySelector(selector);
  const $$ = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => $$(selector).map((element) => element.textContent);
  const press = (key) =>
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const test = () => {
    /* test */
  };

  addEventListener("load", () => {
    let value = null;
    try {
      value = test();
    } catch (error) {
      errors.push(error.stack);
    }
    // As bytes, which the dump has no reason to escape.
    const json = JSON.stringify({ errors, value });
    document.body.dataset.result = new TextEncoder().encode(json).join();
  });
}
