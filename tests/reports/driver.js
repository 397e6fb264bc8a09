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

/** @param {() => unknown} steps */
function report(steps) {
  addEventListener("load", () => {
    let value = null;
    try {
      value = steps();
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
