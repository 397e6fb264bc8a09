// The sortable table. Only the cells in view are in the document.

const rangeTable = (() => {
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

  /** Whether the details are this row's own, or those of all the calls that it is one of. @param {Row} row */
  function isSelected(row) {
    const picked = selection.row;
    if (!row.members) return [row, row.group, row.shaderGroup].includes(picked ?? undefined) && !!picked;
    return row === picked || (row.members.length === 1 && rangesOf(picked).length === 1 && row === chosen());
  }

  /** @param {Field} field */
  function heading(field) {
    const parts = field.title.slice(0, 160).split(/(?<=[._])(?!_)/);
    const button = element("button", "", ...parts.flatMap((part) => [element("wbr", ""), part]));
    button.title = field.about;
    button.addEventListener("click", () => sortBy(field));
    button.addEventListener("focus", () => button.matches(":focus-visible") && showHeading(button));
    const made = element("th", field.isText ? "text" : "", button);
    made.style.width = `${field.width}px`;
    made.ariaSort = choices.sort !== field.title ? null : choices.sign > 0 ? "ascending" : "descending";
    return made;
  }

  /** The browser takes a heading that is under the names, or partly out of view, for visible. @param {HTMLElement} button */
  function showHeading(button) {
    const at = headings().indexOf(button);
    if (at > 0) scroller.scrollLeft = clamp(scroller.scrollLeft, rightEdges[at] - scroller.clientWidth, rightEdges[at - 1] - rightEdges[0]);
    const { top, bottom } = button.getBoundingClientRect();
    scrollBy(0, Math.min(top, 0) + Math.max(bottom - innerHeight, 0));
  }
  const headings = () => /** @type {HTMLElement[]} */ ([...table.querySelectorAll("th button")]);

  /** Makes the controls and the table show the choices. */
  function layOut() {
    filter.value = choices.filter;
    for (const view of views) view.checked = view.id === choices.view;
    fields = list.fields();
    let width = 0;
    rightEdges = fields.map((field) => (width += field.width));
    const focused = headings().findIndex((button) => button === document.activeElement);
    table.tHead?.replaceChildren(element("tr", "", ...fields.map(heading)));
    table.style.width = `${width}px`;
    headings()[focused]?.focus({ preventScroll: true });
    relist();
  }

  function relist() {
    listed = list.listed(fields);
    draw();
  }

  function count() {
    const [shown, all] = [listed, rowsOfView()].map((some) => WHOLE.format(some.length - Number(some.at(-1) === outside)));
    const [first] = visible();
    byId("count").textContent = `${shown} of ${all} shown${first ? `, from row ${WHOLE.format(first + 1)}` : ""}`;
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
    made.ariaSelected = `${isSelected(row)}`;
    made.classList.toggle("current", row === chosen());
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
    count();
  }
  const drawIfMoved = () => (drawn === `${inView()}` ? count() : draw());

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
    const box = table.querySelector(".current")?.getBoundingClientRect();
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
  }

  table.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const row = rowsOfView()[Number(target.closest("tr")?.dataset.row)];
    if (row?.children.length && target.matches(".fold")) toggle(row);
    else select(row, "nothing");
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
    if (event.key in targets) select(listed[clamp(targets[event.key], 0, listed.length - 1)], "page");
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
    if (!filter.value) showSelection(false);
  });

  /** A ranked list opens at its top, and the tree at the selection. @param {string} view */
  function open(view) {
    choose({ view });
    scroller.scrollTop = 0;
    layOut();
    if (view === "nested") showSelection(false);
  }
  for (const view of views) view.addEventListener("change", () => open(view.id));

  selection.listeners.push((reveal) => {
    const row = chosen();
    for (let above = row?.parent; above; above = above.parent) folded.delete(above);
    relist();
    if (reveal === "nothing") return;
    if (row && !listed.includes(row)) {
      choose({ filter: "" });
      layOut();
    }
    showSelection(reveal === "page");
  });

  const marks = data.qualities.slice(1).map((quality) => (quality.startsWith("missing") ? "– " : "~ ") + quality);
  if (rows.some((row) => row.spreads.length)) marks.push(`± ${data.spread}`);
  byId("marks").append(...marks.map((mark) => element("li", "", mark)));
  layOut();

  return {
    /** Lists a group's ranges, the costliest first. @param {Row} group */
    listCalls(group) {
      choose({ filter: `"${group.name}"`, sort: "time", sign: -1 });
      open("flat");
    },
  };
})();
