// The capture's data, and what the other parts of the page share.

/** @typedef {{name: string, source: string, unit: string, description: string}} Column */
/**
 * A range, or all ranges of one name. `numbers`, `marks` and `spreads` go by `columns`.
 * @typedef {object} Row
 * @property {string} name
 * @property {string[]} [shorter] Ever shorter forms of a long name, which differ from all others'.
 * @property {number} depth
 * @property {number[]} [members] A group's ranges.
 * @property {?string} queue
 * @property {?string} command
 * @property {number[]} pipelines A range's, as indices into `data.pipelines`.
 * @property {number[]} shares Of its time, for each of those; or none.
 * @property {?number} start
 * @property {?[number, number]} alone
 * @property {(?number)[]} numbers
 * @property {number[]} marks
 * @property {(?number)[]} spreads
 * @property {?string} limiter
 * @property {string} brief
 * @property {string} verdict
 * @property {string} reason
 * @property {number} mark
 * @property {?number} advice
 * @property {?string} occupancy
 * @property {[name: string, metric: number, percent: number][]} gauges
 * @property {number} index
 * @property {number} lane
 * @property {?Row} parent
 * @property {Row[]} children
 * @property {Row} group
 * @property {Row} [shaderGroup]
 */
/** @typedef {[start: number, end: number, numbers: (?number)[]]} Sample */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @type {{elapsed: number, diagnosed: boolean, by_name: boolean, columns: Column[],
 *   qualities: string[], spread: string, advice: string[], rows: Row[], groups: Row[], by_shader: Row[],
 *   pipelines: [title: string, shaders: [heading: string, facts: [string, string][]][], listing: number | null][], samples: Sample[]}}
 */
const data = JSON.parse(byId("data").textContent ?? "");
const { rows, groups, samples } = data;
const [TIME, SELF, FIRST_METRIC] = [0, 1, 2];
/** @type {Column[]} */
const columns = [
  { name: "time", source: "time", unit: "nanoseconds", description: "GPU time, children included." },
  { name: "self", source: "self", unit: "nanoseconds", description: "GPU time outside its children." },
  ...data.columns,
];

/** @type {Row[]} */
const ancestors = [];
rows.forEach((row, index) => {
  Object.assign(row, { index, parent: ancestors[row.depth - 1] ?? null, children: [] });
  row.parent?.children.push(row);
  ancestors[row.depth] = row;
});
groups.forEach((group, index) => {
  Object.assign(group, { index, parent: null, children: [], group });
  for (const member of group.members ?? []) rows[member].group = group;
});
data.by_shader.forEach((shaderGroup, index) => {
  const members = (shaderGroup.members ?? []).map((member) => rows[member]);
  Object.assign(shaderGroup, { index, parent: null, children: [], group: members[0].group, shaderGroup });
  for (const member of members) member.shaderGroup = shaderGroup;
});
const outside = groups.at(-1);
const roots = rows.filter((row) => row.depth === 0);
const timeInRanges = rows.reduce((total, row) => total + (row.numbers[SELF] ?? 0), 0);

/** What the reader chose. It is kept in the history, so that going back restores it. */
const choices = { view: data.by_name ? "by-name" : "nested", filter: "", sort: "", sign: 1, theme: "", ...history.state };

/** All rows of the chosen view. */
const rowsOfView = () => ({ "by-name": groups, "by-shader": data.by_shader })[/** @type {string} */ (choices.view)] ?? rows;

/** @param {Partial<typeof choices>} changes */
function choose(changes) {
  history.replaceState(Object.assign(choices, changes), "");
}

/**
 * What may move so that a selection shows: nothing, the table and its filter, or the page too.
 * @typedef {"nothing" | "table" | "page"} Reveal
 */
/** @type {{row: ?Row, listeners: ((reveal: Reveal) => void)[]}} */
const selection = { row: null, listeners: [] };

/** @param {?Row | undefined} row @param {Reveal} reveal */
function select(row, reveal) {
  if (!row) return;
  selection.row = row;
  for (const listener of selection.listeners) listener(reveal);
}

/** The range, or the group's ranges. @param {?Row} row */
const rangesOf = (row) => (row ? (row.members?.map((member) => rows[member]) ?? [row]) : []);

/** The longest form of a row's name that fits. @param {Row} row @param {(text: string) => boolean} fits */
const nameThatFits = (row, fits) => [row.name, ...(row.shorter ?? [])].find(fits) ?? row.shorter?.at(-1) ?? row.name;

/** @param {Row} row @returns {string} */
const pathOf = (row) => (row.parent ? `${pathOf(row.parent)}/` : "") + row.name;

/** One of the row's times as a share of all the time in ranges, in percent. @param {Row} row @param {number} column */
const shareOf = (row, column) => (row === outside ? 0 : (100 * (row.numbers[column] ?? 0)) / (timeInRanges || 1));

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * Users' text enters the page only through here, as text nodes.
 * @param {string} tag @param {string} className @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {?string} limiter @param {string} text */
function chip(limiter, text) {
  const made = element("span", "chip", text);
  made.dataset.limiter = limiter ?? "";
  return made;
}

/** @type {Map<string, string[]>} */
const SCALES = new Map([
  ["nanoseconds", ["ns", "us", "ms", "s"]],
  ["bytes", ["B", "kB", "MB", "GB", "TB"]],
  ["bytes/second", ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]],
]);
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} number @param {string} unit */
function quantity(number, unit) {
  const scale = SCALES.get(unit);
  if (Math.abs(number) >= 1e15) return number.toExponential(3);
  if (unit === "percent") return `${number.toFixed(1)}%`;
  if (!scale) {
    const whole = Number.isInteger(number) || Math.abs(number) >= 1000;
    return whole ? WHOLE.format(number) : number.toPrecision(3);
  }
  let step = 0;
  for (; Math.abs(number) >= 999.5 && step + 1 < scale.length; step++) number /= 1000;
  return `${step ? number.toPrecision(3) : number.toFixed(0)} ${scale[step]}`;
}

/**
 * A value with its quality mark.
 * @param {string} tag @param {Row} row @param {number} column
 */
function valueElement(tag, row, column) {
  const number = row.numbers[column];
  if (number === undefined) return element(tag, "");
  const mark = row.marks[column] ?? 0;
  const made =
    number === null
      ? element(tag, "missing", "–")
      : element(tag, mark ? "estimated" : "", (mark ? "~" : "") + quantity(number, columns[column].unit));
  made.title = `${number === null ? "" : `${number} ${columns[column].unit}, `}${data.qualities[mark]}`;
  return made;
}

/** As in `±3%`, or empty. @param {Row} row @param {number} column */
function spreadOf(row, column) {
  const percent = (100 * (row.spreads[column] ?? 0)) / Math.abs(row.numbers[column] ?? NaN);
  return percent >= 1 ? `±${Math.min(percent, 999).toFixed(0)}%` : "";
}

/** @param {HTMLElement} target @param {number} percent */
function setShare(target, percent) {
  target.style.setProperty("--share", `${clamp(percent, 0, 100)}%`);
}

/** Runs `draw` at most once for each displayed frame. @param {() => void} draw */
function onceAFrame(draw) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}
