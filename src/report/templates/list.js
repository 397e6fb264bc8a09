// What the table lists: its fields, and its rows in each view, filtered and sorted.

/**
 * @typedef {object} Field
 * @property {string} title
 * @property {string} about
 * @property {number} width
 * @property {boolean} isText
 * @property {(row: Row) => ?(string | number) | undefined} key
 * @property {(row: Row) => HTMLElement} cell
 */

const list = (() => {
  const MAX_INDENT = 10;
  /** Enough of a name to fill its cell. */
  const LONGEST_LABEL = 300;
  /** @type {Set<Row>} */
  const folded = new Set();
  const hasQueues = rows.some((row) => row.queue !== null);

  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  /** @param {string} text */
  const widthOf = (text) => ruler.measureText(text.slice(0, LONGEST_LABEL)).width;
  /** What a name's cell takes beside the name. @param {Row} row */
  const margins = (row) => (choices.view === "nested" ? 27 + 14 * Math.min(row.depth, MAX_INDENT) : 13);

  /** @param {Row} row @param {number} width */
  function nameCell(row, width) {
    const name = nameThatFits(row, (text) => widthOf(text) + margins(row) <= width);
    const cell = element("td", "text", name.slice(0, LONGEST_LABEL) || '""');
    cell.title = pathOf(row).slice(-4 * LONGEST_LABEL);
    if (choices.view === "nested") {
      cell.prepend(element("span", "fold"));
      cell.style.paddingLeft = `${4 + 14 * Math.min(row.depth, MAX_INDENT)}px`;
    } else if (row.parent) {
      cell.append(element("span", "hint", ` in ${pathOf(row.parent).slice(-LONGEST_LABEL)}`));
    }
    return cell;
  }

  /** @param {Row} row */
  function limiterCell(row) {
    const text = (row.mark && row.limiter ? "~" : "") + row.brief;
    const cell = row.limiter ? element("td", "text", chip(row.limiter, text)) : element("td", "text missing", text);
    cell.title = row.verdict;
    return cell;
  }

  /** @param {Column} column @param {number} index @returns {Field} */
  function metricField({ name, unit, description }, index) {
    const isCount = unit !== "percent" && !SCALES.has(unit);
    return {
      title: isCount && !name.endsWith(unit) ? `${name} (${unit})` : name,
      about: description,
      width: isCount || name.length > 24 ? 120 : index < FIRST_METRIC ? 80 : 90,
      isText: false,
      key: (row) => row.numbers[index],
      cell(row) {
        const cell = valueElement("td", row, index);
        if (index < FIRST_METRIC || unit === "percent") {
          cell.classList.add("share");
          setShare(cell, index < FIRST_METRIC ? shareOf(row, index) : (row.numbers[index] ?? 0));
        }
        return cell;
      },
    };
  }

  /**
   * @param {string} title @param {string} about
   * @param {(row: Row) => ?number} key @param {(number: number) => string} format @returns {Field}
   */
  const plainField = (title, about, key, format) => ({
    title,
    about,
    width: 58,
    isText: false,
    key,
    cell: (row) => element("td", "", row === outside ? "" : format(key(row) ?? 0)),
  });

  const [time, self, ...metrics] = columns.map(metricField);
  const calls = plainField("calls", "How many ranges have this name.", (row) => row.members?.length ?? 1, WHOLE.format);
  const share = plainField("share", "Its self time, of all the time in ranges.", (row) => shareOf(row, SELF), (it) => quantity(it, "percent"));
  /** @type {Field} */
  const queue = { title: "queue", about: "", width: 90, isText: true, key: (row) => row.queue ?? "main", cell: (row) => element("td", "text", row.queue ?? "main") };
  /** The width that this view's names need. @param {(row: Row) => string} form */
  const widest = (form) => rowsOfView().reduce((most, row) => Math.max(most, widthOf(form(row)) + margins(row)), 0);
  const widestBrief = rows.reduce((most, row) => Math.max(most, 7.2 * row.brief.length), 0);

  /** @returns {Field[]} */
  function fields() {
    const isNarrow = innerWidth < 1280;
    const wanted = widest((row) => row.name) + (choices.view === "flat" ? 100 : 16);
    const needed = widest((row) => row.shorter?.at(-1) ?? row.name);
    const width = Math.ceil(Math.max(clamp(wanted, 160, isNarrow ? 180 : 340), Math.min(needed, 400)));
    /** @type {Field} */
    const name = { title: "range", about: "", width, isText: true, key: (row) => row.name, cell: (row) => nameCell(row, width) };
    const limiter = {
      title: "limited by",
      about: "What holds it back, and how near that is to its peak.",
      width: clamp(widestBrief + 44, 110, isNarrow ? 150 : 250),
      isText: true,
      key: (/** @type {Row} */ row) => row.limiter,
      cell: limiterCell,
    };
    const selfIfOther = roots.length < rows.length ? [self] : [];
    const queues = hasQueues ? [queue] : [];
    const times = { nested: [...queues, time], flat: [...queues, self, time], "by-name": [calls, time, ...selfIfOther, share], "by-shader": [calls, time, share] };
    return [name, ...times[/** @type {keyof typeof times} */ (choices.view)], ...(data.diagnosed ? [limiter] : []), ...metrics];
  }

  const collator = new Intl.Collator("en", { numeric: true });
  /** Missing values come last in either direction. @param {Row[]} siblings @param {Field | undefined} field @param {number} sign */
  function sorted(siblings, field, sign) {
    if (!field) return siblings;
    return [...siblings].sort((one, other) => {
      const [a, b] = [field.key(one) ?? null, field.key(other) ?? null];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (field.isText ? collator.compare(`${a}`, `${b}`) : Number(a) - Number(b));
    });
  }

  /**
   * The rows whose path, verdict, queue or values have the filter's text. Text in quotes is a whole name.
   * @param {Row[]} candidates
   */
  function matching(candidates) {
    const whole = choices.filter.match(/^"(.*)"$/s)?.[1];
    if (whole !== undefined) return new Set(candidates.filter((row) => [row.group.name, row.shaderGroup?.name].includes(whole)));
    const word = choices.filter.trim().toLowerCase().replace(/^~/, "");
    if (!word) return new Set(candidates);
    // Whole paths would take memory that grows with the square of the file.
    /** @type {Map<?Row, {matches: boolean, end: string}>} */
    const paths = new Map();
    /** @param {Row} row */
    const inPath = (row) => {
      const above = paths.get(row.parent);
      const path = (above ? `${above.end}/` : "") + row.name.toLowerCase();
      const matches = above?.matches || path.includes(word);
      paths.set(row, { matches, end: path.slice(-word.length) });
      return matches;
    };
    /** @param {Row} row */
    const inValues = (row) =>
      /\d/.test(word) && row.numbers.some((it, at) => it !== null && quantity(it, columns[at].unit).toLowerCase().includes(word));
    /** @param {Row} row */
    const inText = (row) => `${row.brief}\n${hasQueues && !row.members ? queue.key(row) : ""}`.toLowerCase().includes(word);
    return new Set(candidates.filter((row) => inPath(row) || inText(row) || inValues(row)));
  }

  /** @param {Field[]} shown */
  function listed(shown) {
    const field = shown.find((field) => field.title === choices.sort);
    const kept = matching(rowsOfView());
    if (choices.view !== "nested") {
      const all = [...kept].filter((row) => row !== outside);
      return [...sorted(all, field ?? self, field ? choices.sign : -1), ...[...kept].filter((row) => row === outside)];
    }
    for (const row of kept) if (row.parent) kept.add(row.parent);
    /** @type {Row[]} */
    const walked = [];
    /** @param {Row[]} siblings */
    const walk = (siblings) => {
      for (const row of sorted(siblings.filter((row) => kept.has(row)), field, choices.sign)) {
        walked.push(row);
        if (!folded.has(row)) walk(row.children);
      }
    };
    walk(roots);
    return walked;
  }

  return { fields, listed, folded };
})();
