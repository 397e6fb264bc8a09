// The sortable table. Only the cells in view are in the document.

{
  const ROW_HEIGHT = 28;
  const SPARE = 4;
  const MAX_INDENT = 10;
  const table = /** @type {HTMLTableElement} */ (byId("tree"));
  const scroller = byId("scroller");
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  const flat = /** @type {HTMLInputElement} */ (byId("flat"));

  /**
   * @typedef {object} Field
   * @property {string} title
   * @property {string} about
   * @property {number} width
   * @property {boolean} isText
   * @property {(row: Row) => ?(string | number)} key
   * @property {(row: Row) => HTMLElement} cell
   */

  /** @type {Set<Row>} */
  const folded = new Set();
  /** @type {?{field: Field, sign: number}} */
  let order = null;
  /** @type {Row[]} */
  let listed = [];

  /** @param {Row} row */
  function nameCell(row) {
    const cell = element("td", "text", flat.checked ? pathOf(row) : row.name || '""');
    cell.title = pathOf(row);
    if (flat.checked) return cell;
    cell.prepend(element("span", "fold"));
    cell.style.paddingLeft = `${4 + 14 * Math.min(row.depth, MAX_INDENT)}px`;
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
      width: isCount || name.length > 24 ? 128 : index === 0 ? 104 : 96,
      isText: false,
      key: (row) => row.numbers[index],
      cell(row) {
        const cell = valueElement("td", row, index);
        if (index === 0 || unit === "percent") {
          cell.classList.add("share");
          setShare(cell, index === 0 ? shareOf(row) : (row.numbers[index] ?? 0));
        }
        return cell;
      },
    };
  }

  const widestName = rows.reduce(
    (most, row) => Math.max(most, 7.5 * row.name.length + 14 * Math.min(row.depth, MAX_INDENT)),
    0,
  );
  /** @type {Field[]} */
  const fields = [
    { title: "range", about: "", width: clamp(widestName + 36, 190, 340), isText: true, key: (row) => row.name, cell: nameCell },
    ...columns.map(metricField),
  ];
  if (data.diagnosed) {
    const about = "What holds the range back, and its percent of peak.";
    fields.splice(2, 0, { title: "limited by", about, width: 176, isText: true, key: (row) => row.limiter, cell: limiterCell });
  }

  const collator = new Intl.Collator("en", { numeric: true });
  /** Missing values come last in either direction. @param {Row[]} siblings */
  function sorted(siblings) {
    if (!order) return siblings;
    const { field, sign } = order;
    return [...siblings].sort((one, other) => {
      const [a, b] = [field.key(one), field.key(other)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (field.isText ? collator.compare(`${a}`, `${b}`) : Number(a) - Number(b));
    });
  }

  function list() {
    const word = filter.value.trim().toLowerCase();
    const found = rows.filter((row) => `${row.name}\n${row.limiter ?? ""}`.toLowerCase().includes(word));
    if (flat.checked) {
      listed = sorted(found);
    } else {
      const kept = new Set(found);
      for (const row of kept) if (row.parent) kept.add(row.parent);
      listed = [];
      /** @param {Row[]} siblings */
      const walk = (siblings) => {
        for (const row of sorted(siblings.filter((row) => kept.has(row)))) {
          listed.push(row);
          if (!folded.has(row)) walk(row.children);
        }
      };
      walk(roots);
    }
    byId("count").textContent = `${WHOLE.format(listed.length)} of ${WHOLE.format(rows.length)} shown`;
    draw();
  }

  /** @param {number} count */
  function spacer(count) {
    const cell = element("td", "");
    cell.style.height = `${count * ROW_HEIGHT}px`;
    return element("tr", "spacer", cell);
  }

  /** @param {Row} row @param {number} left @param {number} right */
  function line(row, left, right) {
    // One cell spans at most 1,000 columns.
    const blanks = Array.from({ length: Math.ceil((left - 1) / 1000) }, (_, index) =>
      Object.assign(element("td", ""), { colSpan: Math.min(1000, left - 1 - 1000 * index) }),
    );
    const cells = fields.slice(left, right).map((field) => field.cell(row));
    const made = element("tr", "", nameCell(row), ...blanks, ...cells);
    made.dataset.row = `${row.index}`;
    made.ariaLevel = `${row.depth + 1}`;
    made.ariaSelected = `${row === selection.row}`;
    if (row.children.length && !flat.checked) made.ariaExpanded = `${!folded.has(row)}`;
    return made;
  }

  let tableWidth = 0;
  const rightEdges = fields.map((field) => (tableWidth += field.width));
  /** @param {number} x */
  const fieldAt = (x) => rightEdges.findLastIndex((edge) => edge <= x) + 1;

  /** The rows and the fields to draw, each from and to. */
  function inView() {
    const count = Math.ceil(Math.max(innerHeight * 0.7, 360) / ROW_HEIGHT) + 2 * SPARE;
    const top = clamp(Math.floor(scroller.scrollTop / ROW_HEIGHT) - SPARE, 0, listed.length - count);
    const left = Math.max(fieldAt(scroller.scrollLeft) - SPARE, 1);
    return [top, Math.min(top + count, listed.length), left, fieldAt(scroller.scrollLeft + innerWidth) + 1];
  }

  let drawn = "";
  function draw() {
    const [top, bottom, left, right] = inView();
    drawn = `${inView()}`;
    const lines = listed.slice(top, bottom).map((row) => line(row, left, right));
    table.tBodies[0].replaceChildren(spacer(top), ...lines, spacer(listed.length - bottom));
  }
  const drawIfMoved = () => drawn === `${inView()}` || draw();

  /** @param {Row} row */
  function toggle(row) {
    if (!folded.delete(row)) folded.add(row);
    list();
  }

  /** The first click sorts, the second reverses, the third restores the frame's order. @param {Field} field */
  function sortBy(field) {
    const first = field.isText ? 1 : -1;
    if (order?.field !== field) order = { field, sign: first };
    else order = order.sign === first ? { field, sign: -first } : null;
    headings.forEach((heading, index) => {
      heading.ariaSort = order?.field !== fields[index] ? null : order.sign > 0 ? "ascending" : "descending";
    });
    scroller.scrollTop = 0;
    list();
  }

  const headings = fields.map((field) => {
    const parts = field.title.slice(0, 160).split(/(?<=[._])(?!_)/);
    const button = element("button", "", ...parts.flatMap((part) => [element("wbr", ""), part]));
    button.title = field.about;
    button.addEventListener("click", () => sortBy(field));
    const heading = element("th", field.isText ? "text" : "", button);
    heading.style.width = `${field.width}px`;
    return heading;
  });
  table.tHead?.append(element("tr", "", ...headings));
  table.style.width = `${tableWidth}px`;

  table.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const row = rows[Number(target.closest("tr")?.dataset.row)];
    if (row?.children.length && target.matches(".fold")) toggle(row);
    else select(row);
  });
  scroller.addEventListener("keydown", (event) => {
    const row = selection.row;
    if (!row || event.target !== scroller) return;
    const isOpen = row.children.length > 0 && !folded.has(row);
    if (event.key === "ArrowDown") select(listed[listed.indexOf(row) + 1]);
    else if (event.key === "ArrowUp") select(listed[listed.indexOf(row) - 1]);
    else if (event.key === (isOpen ? "ArrowLeft" : "ArrowRight") && row.children.length) toggle(row);
    else return;
    event.preventDefault();
  });
  scroller.addEventListener("scroll", drawIfMoved);
  addEventListener("resize", onceAFrame(draw));
  filter.addEventListener("input", () => {
    folded.clear();
    list();
  });
  flat.addEventListener("change", list);

  selection.listeners.push(() => {
    for (let above = selection.row?.parent; above; above = above.parent) folded.delete(above);
    list();
    const top = listed.findIndex((row) => row === selection.row) * ROW_HEIGHT;
    const room = scroller.clientHeight - (table.tHead?.offsetHeight ?? 0) - ROW_HEIGHT;
    if (top >= 0) scroller.scrollTop = clamp(scroller.scrollTop, top - room, top);
    drawIfMoved();
  });

  const marks = data.qualities.slice(1).map((quality) => (quality.startsWith("missing") ? "– " : "~ ") + quality);
  byId("marks").textContent = marks.length ? `${marks.join("; ")}. Point at a value for its reason.` : "";
  list();
}
