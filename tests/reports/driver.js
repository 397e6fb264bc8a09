// Runs a test's steps in the page, and replaces the page with their result.

/** @type {string[]} */
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));

/** @param {string} selector */
const all = (selector) => [...document.querySelectorAll(selector)];
/** @param {string} selector */
const one = (selector) => all(selector)[0];
const names = () => all("#tree [data-row] td:first-child").map((cell) => cell.textContent);
/** @param {string} title */
const heading = (title) => all("#tree th button").find((button) => button.textContent === title);

/** @param {string} selector @param {string} value */
function type(selector, value) {
  Object.assign(one(selector), { value }).dispatchEvent(new Event("input"));
}

/** @param {string} selector @param {string} key */
const press = (selector, key) => one(selector).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const selected = () => one("#details h2").textContent;
/** The timeline draws in the next frame. */
const drawn = () => new Promise((done) => setTimeout(done, 50));
// No frames come while the browser skips time.
window.requestAnimationFrame = (draw) => setTimeout(draw);

/** @param {number} share How far across the timeline. @param {number} lane */
function clickTimeline(share, lane) {
  const { left, top, width } = one("#timeline").getBoundingClientRect();
  const at = { clientX: left + width * share, clientY: top + 20 + 24 * lane + 10 };
  one("#timeline").dispatchEvent(new MouseEvent("click", at));
  return selected();
}

/** Whether the start of an element is what shows at its place. @param {Element} element */
function isInView(element) {
  const { left, top, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + 4, top + height / 2));
}

/** @param {() => Promise<unknown>} steps */
function report(steps) {
  addEventListener("load", async () => {
    let value = null;
    try {
      value = await steps();
    } catch (error) {
      errors.push(`${error}`);
    }
    errors.push(...performance.getEntriesByType("resource").map((entry) => entry.name));
    const output = document.createElement("output");
    // These would come back as HTML entities.
    output.textContent = JSON.stringify({ value, errors }).replace(
      /[<>&\u00a0]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    document.documentElement.replaceChildren(output);
  });
}
