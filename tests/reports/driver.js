// Runs a test's steps in the page. Clicks and keys go through browser.rs, so they are real ones.

/** @type {string[]} */
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));

/** @param {string} selector */
const all = (selector) => [...document.querySelectorAll(selector)];
/** @param {string} selector */
const one = (selector) => all(selector)[0];
const names = () => all("#tree [data-row] td:first-child").map((cell) => cell.textContent);
/** @param {string} selector @param {string} start */
const withText = (selector, start) => all(selector).find((it) => it.textContent.startsWith(start));
/** @param {string} title */
const heading = (title) => all("#tree th button").find((button) => button.textContent === title);
const selected = () => one("#details h2").textContent;
/** The timeline draws in the next frame. */
const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

/** Has the browser do something. @param {string} method @param {object} params */
const devTools = (method, params) =>
  new Promise((done) => {
    window.answered = done;
    ask(JSON.stringify({ method, params }));
  });

/** @param {number} x @param {number} y @param {number} clicks */
async function clickAt(x, y, clicks = 1) {
  for (let clickCount = 1; clickCount <= clicks; clickCount++) {
    for (const type of ["mousePressed", "mouseReleased"]) {
      await devTools("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount });
    }
    await drawn();
  }
}

/** Scrolls to it if need be, as a reader would. @param {string | Element} target */
async function click(target) {
  const element = typeof target === "string" ? one(target) : target;
  if (!isInView(element)) element.scrollIntoView({ block: "center", inline: "end" });
  const { left, top, height } = element.getBoundingClientRect();
  await clickAt(left + 4, top + height / 2);
}

/** @param {number} share How far across the timeline. @param {number} lane @param {number} clicks */
async function clickTimeline(share, lane, clicks = 1) {
  one("#timeline").scrollIntoView({ block: "nearest" });
  const { left, top, width } = one("#timeline").getBoundingClientRect();
  await clickAt(left + width * share, top + 20 + 24 * lane + 10, clicks);
  return selected();
}

const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, " ": 32, End: 35, Home: 36, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

/** Presses keys in whatever has the focus. @param {...string} keys */
async function press(...keys) {
  for (const key of keys) {
    const text = key === "Enter" ? "\r" : key.length === 1 ? key : "";
    const shifted = key.replace("Shift+", "");
    const common = { key: shifted, windowsVirtualKeyCode: KEY_CODES[shifted], modifiers: shifted === key ? 0 : 8 };
    await devTools("Input.dispatchKeyEvent", { type: "keyDown", text, ...common });
    await devTools("Input.dispatchKeyEvent", { type: "keyUp", ...common });
  }
  await drawn();
}

/** Replaces the filter's text. @param {string} text */
async function filter(text) {
  await click("#filter");
  one("#filter").select();
  await (text ? devTools("Input.insertText", { text }) : press("Backspace"));
}

/** Whether the start of an element is what shows at its place. @param {Element} element */
function isInView(element) {
  const { left, top, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + 4, top + height / 2));
}

/** @param {() => Promise<unknown>} steps */
function finish(steps) {
  addEventListener("load", async () => {
    let value = null;
    try {
      await drawn();
      value = await steps();
    } catch (error) {
      errors.push(error.stack);
    }
    errors.push(...performance.getEntriesByType("resource").map((entry) => entry.name));
    ask(JSON.stringify({ result: { value, errors } }));
  });
}
