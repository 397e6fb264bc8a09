// The selected range: its diagnosis, each unit's percent of peak, and every value.

{
  /** @param {Row} row @param {string} label @param {number} column @param {?string} limiter */
  function gauge(row, label, column, limiter) {
    const bar = element("span", "bar");
    setShare(bar, row.numbers[column] ?? 0);
    const className = limiter && limiter === row.limiter ? "gauge limiting" : "gauge";
    const made = element("div", className, element("span", "", label), bar, valueElement("span", row, column));
    made.dataset.limiter = limiter ?? "";
    made.title = `${columns[column].name}: ${columns[column].description}`;
    return made;
  }

  /** @param {Row} row @param {number} column */
  function pair(row, column) {
    const { name, unit, description } = columns[column];
    const value = valueElement("span", row, column);
    const spread = row.spreads[column];
    if (spread) value.append(element("span", "hint", ` ± ${quantity(spread, unit)}`));
    const made = element("div", "pair", element("span", "", name), value);
    made.title = description;
    // A run of values with one reason names it once, at its end.
    const mark = row.marks[column];
    if (mark && mark !== row.marks[column + 1]) made.append(element("span", "hint", data.qualities[mark]));
    return made;
  }

  /** @param {string} title @param {HTMLElement[]} lines */
  const group = (title, lines) => (lines.length ? [element("h3", "", title), ...lines] : []);

  /** @param {Row} row */
  function describe(row) {
    const time = element("p", "hint", valueElement("span", row, 0));
    if (row.numbers[0] !== null) time.append(`, ${shareOf(row).toFixed(1)}% of the time in ranges`);
    if (row.queue !== null) time.append(`, on the queue ${row.queue}`);
    if (row.alone) {
      const [number, mark] = row.alone;
      const alone = element("span", mark ? "estimated" : "", (mark ? "~" : "") + quantity(number, "nanoseconds"));
      alone.title = `With nothing running beside it; ${data.qualities[mark]}`;
      time.append("; ", alone, " alone");
    }
    const warps = [
      { label: "SMs active", name: "sm_active", limiter: null },
      { label: "occupancy", name: "occupancy", limiter: "low occupancy" },
    ].flatMap(({ label, name, limiter }) => {
      const column = columns.findIndex((column) => column.name === name);
      return column < 0 ? [] : [gauge(row, label, column, limiter)];
    });
    if (row.occupancy) warps.push(element("div", "hint", row.occupancy));
    return [
      element("h2", "", pathOf(row)),
      time,
      element("p", data.diagnosed ? "verdict" : "hint", row.verdict),
      element("p", "advice", data.advice[row.advice]),
      ...group("Percent of peak", row.loads.map(([unit, column]) => gauge(row, unit, column, unit))),
      ...group("How full the GPU was", warps),
      ...group("All values", columns.map((_, column) => pair(row, column))),
    ];
  }

  byId("details").append(element("p", "hint", "This frame has no ranges."));
  selection.listeners.push(() => selection.row && byId("details").replaceChildren(...describe(selection.row)));
}
