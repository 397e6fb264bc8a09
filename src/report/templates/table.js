// The sortable table. Only the cells in view are in the document.

{
  const ROW_HEIGHT = 28;
  const SPARE = 4;
  const table = /** @type {HTMLTableElement} */ (byId("tree"));
  const scroller = byId("scroller");
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  const views = ["nested", "flat", "by-name", "by-shader"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
  const { folded } = list;
  if (!data.by_shader.length) views.pop()?.parentElement?.remove();

  /** @type {Field[]} */
  let fields = [];
  /** @type {number[]} */
  let rightEdges = [];
  /** @type {Row[]} */
  let listed = [];

  /** The row of this view that stands for the selection. */
  function chosen() {
    const range = rangesOf(selection.row)[0];
    return choices.view === "by-name" ? selection.row?.group : choices.view === "by-shader" ? range?.shaderGroup : range;
  }

  /** @param {Field} field */
  function heading(field) {
    const parts = field.title.slice(0, 160).split(/(?<=[._])(?!_)/);
    const button = element("button", "", ...parts.flatMap((part) => [element("wbr", ""), part]));
    button.title = field.about;
    button.addEventListener("click", () => sortBy(field));
    const made = element("th", field.isText ? "text" : "", button);
    made.style.width = `${field.width}px`;
    made.ariaSort = choices.sort !== field.title ? null : choices.sign > 0 ? "ascending" : "descending";
    return made;
  }

  /** Makes the controls and the table show the choices. */
  function layOut() {
    filter.value = choices.filter;
    for (const view of views) view.checked = view.id === choices.view;
    fields = list.fields();
    let width = 0;
    rightEdges = fields.map((field) => (width += field.width));
    table.tHead?.replaceChildren(element("tr", "", ...fields.map(heading)));
    table.style.width = `${width}px`;
    relist();
  }

  function relist() {
    listed = list.listed(fields);
    const all = rowsOfView().filter((row) => row !== outside).length;
    const shown = listed.filter((row) => row !== outside).length;
    byId("count").textContent = `${WHOLE.format(shown)} of ${WHOLE.format(all)} shown`;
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
    const made = element("tr", "", fields[0].cell(row), ...blanks, ...cells);
    made.dataset.row = `${row.index}`;
    made.ariaLevel = `${row.depth + 1}`;
    made.ariaSelected = `${row === chosen()}`;
    if (row.children.length && choices.view === "nested") made.ariaExpanded = `${!folded.has(row)}`;
    return made;
  }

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

  /** The positions of the first and the last whole row that the table shows. */
  function visible() {
    const room = scroller.clientHeight - (table.tHead?.offsetHeight ?? 0);
    return [Math.ceil(scroller.scrollTop / ROW_HEIGHT), Math.floor((scroller.scrollTop + room) / ROW_HEIGHT) - 1];
  }

  /** @param {boolean} mayScrollPage */
  function showSelection(mayScrollPage) {
    const at = listed.findIndex((row) => row === chosen());
    const [first, last] = visible();
    if (at >= 0 && (at < first || at > last)) {
      const isNear = at >= first - 1 && at <= last + 1;
      const place = isNear ? (at < first ? 0 : last - first) : Math.floor((last - first) / 3);
      scroller.scrollTop = (at - place) * ROW_HEIGHT;
    }
    draw();
    const box = table.querySelector('[aria-selected="true"]')?.getBoundingClientRect();
    if (box && mayScrollPage) scrollBy(0, Math.min(box.top - 60, 0) + Math.max(box.bottom + 12 - innerHeight, 0));
  }

  /** @param {Row} row */
  function toggle(row) {
    if (!folded.delete(row)) folded.add(row);
    relist();
  }

  /** The first click sorts, the second reverses, the third restores the view's order. @param {Field} field */
  function sortBy({ title, isText }) {
    const first = isText ? 1 : -1;
    if (choices.sort !== title) choose({ sort: title, sign: first });
    else choose(choices.sign === first ? { sign: -first } : { sort: "" });
    scroller.scrollTop = 0;
    layOut();
    scroller.focus({ preventScroll: true });
  }

  table.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const row = rowsOfView()[Number(target.closest("tr")?.dataset.row)];
    if (row?.children.length && target.matches(".fold")) toggle(row);
    else select(row, false);
  });
  scroller.addEventListener("keydown", (event) => {
    const [row, [first, last]] = [chosen(), visible()];
    const at = listed.findIndex((it) => it === row);
    // A selection that is out of sight is no place to go on from.
    const isSeen = at >= first && at <= last;
    /** @type {Record<string, number>} */
    const targets = {
      ArrowDown: isSeen ? at + 1 : first,
      ArrowUp: isSeen ? at - 1 : last,
      PageDown: last + (at === last ? last - first : 0),
      PageUp: first - (at === first ? last - first : 0),
      Home: 0,
      End: listed.length - 1,
    };
    const folds = isSeen && choices.view === "nested" && row?.children.length;
    if (event.key in targets) select(listed[clamp(targets[event.key], 0, listed.length - 1)]);
    else if (folds && event.key === (folded.has(row) ? "ArrowRight" : "ArrowLeft")) toggle(row);
    else return;
    event.preventDefault();
  });
  scroller.addEventListener("scroll", drawIfMoved);
  addEventListener("resize", onceAFrame(layOut));
  addEventListener("pageshow", layOut);
  filter.addEventListener("input", () => {
    choose({ filter: filter.value });
    folded.clear();
    scroller.scrollTop = 0;
    relist();
    showSelection(false);
  });
  for (const view of views) {
    view.addEventListener("change", () => {
      choose({ view: view.id });
      scroller.scrollTop = 0;
      layOut();
      select(chosen(), false);
    });
  }

  selection.listeners.push((reveal) => {
    const row = chosen();
    for (let above = row?.parent; above; above = above.parent) folded.delete(above);
    relist();
    if (reveal && row && !listed.includes(row)) {
      choose({ filter: "" });
      layOut();
    }
    showSelection(reveal);
  });

  const marks = data.qualities.slice(1).map((quality) => (quality.startsWith("missing") ? "– " : "~ ") + quality);
  if (rows.some((row) => row.spreads.length)) marks.push(`± ${data.spread}`);
  byId("marks").append(...marks.map((mark) => element("li", "", mark)));
  layOut();
}
