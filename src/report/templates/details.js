// The selected range or name: its diagnosis, each unit's percent of peak, and every value.

{
  /** @param {Row} row @param {Row["gauges"][number]} gauge */
  function gauge(row, [label, metric, percent]) {
    const bar = element("span", "bar");
    setShare(bar, percent);
    const { name, description } = data.columns[metric];
    const limiter = label === "occupancy" ? "low occupancy" : label;
    const isEstimate = row.marks[FIRST_METRIC + metric] > 0;
    const value = element("span", isEstimate ? "estimated" : "", (isEstimate ? "~" : "") + quantity(percent, "percent"));
    const made = element("div", limiter === row.limiter ? "gauge limiting" : "gauge", element("span", "", label), bar, value);
    made.dataset.limiter = limiter;
    made.title = `${name}: ${description}`;
    return made;
  }

  /** @param {Row} row @param {number} column */
  function pair(row, column) {
    const { name, description } = columns[column];
    const value = valueElement("span", row, column);
    const spread = element("span", "hint", ` ${spreadOf(row, column)}`.trimEnd());
    spread.title = data.spread;
    value.append(spread);
    const made = element("div", "pair", element("span", "", name), value);
    made.title = description;
    // A run of values with one reason names it once, at its end.
    const mark = row.marks[column];
    if (mark && mark !== row.marks[column + 1]) made.append(element("span", "hint", data.qualities[mark].split(": ")[0]));
    return made;
  }

  /** @param {string} title @param {HTMLElement[]} lines */
  const group = (title, lines) => (lines.length ? [element("h3", "", title), ...lines] : []);

  const MOST_PIPELINES = 20;

  /** The pipelines that a row ran, each of which opens to its shaders' facts. @param {Row} row */
  function pipelines(row) {
    const ranges = rangesOf(row);
    /** @type {Map<number, number>} */
    const times = new Map();
    for (const { pipelines, shares, numbers } of ranges) {
      pipelines.forEach((index, at) => times.set(index, (times.get(index) ?? 0) + (shares[at] ?? 0) * (numbers[TIME] ?? 0)));
    }
    const whole = ranges.every((range) => range.shares.length) ? [...times.values()].reduce((sum, time) => sum + time, 0) : 0;
    const all = [...times].sort((one, other) => (whole ? other[1] - one[1] : 0));
    /** @param {[string, string]} fact */
    const line = ([label, fact]) => element("div", "fact", element("span", "hint", `${label} `), fact);
    const shown = all.slice(0, MOST_PIPELINES).map(([index, time]) => {
      const [name, shaders] = data.pipelines[index];
      const title = whole ? `~${((100 * time) / whole).toFixed(0)}% ${name}` : name;
      const facts = shaders.flatMap(([heading, facts]) => [element("div", "fact", element("b", "", heading)), ...facts.map(line)]);
      return Object.assign(element("details", "pipeline", element("summary", "", title), ...facts), { open: all.length === 1 });
    });
    return all.length > shown.length ? [...shown, element("div", "hint", `and ${all.length - shown.length} more`)] : shown;
  }

  /** A link to the measured lines of its costliest pipeline that has some. @param {Row} row */
  function linesLink(row) {
    const listings = rangesOf(row).flatMap((range) => range.pipelines.map((index) => data.pipelines[index][2] ?? Infinity));
    const first = listings.reduce((least, it) => Math.min(least, it), Infinity);
    return first < Infinity ? [element("p", "", Object.assign(element("a", "", "Show its lines"), { href: `#lines-${first}` }))] : [];
  }

  /** @param {string} text @param {() => void} action */
  function link(text, action) {
    const made = element("button", "link", text);
    made.addEventListener("click", () => {
      action();
      // The button may be gone, and the keys go on in the table.
      byId("scroller").focus({ preventScroll: true });
    });
    return made;
  }

  /** @param {Row} row */
  const timeOf = (row) => valueElement("span", row, TIME).textContent;

  /** Which calls of its name the details are about, and the ways to the others. @param {Row} row */
  function calls(row) {
    const group = row.members ? row : row.group;
    const all = rangesOf(group);
    const count = WHOLE.format(all.length);
    if (all.length < 2) return [];
    const line = element("p", "calls");
    if (row === group) {
      const costliest = all.reduce((most, it) => ((it.numbers[TIME] ?? 0) > (most.numbers[TIME] ?? 0) ? it : most));
      line.append(element("b", "", `All ${count} calls.`), link(`The costliest: ${timeOf(costliest)}`, () => select(costliest, "table")));
    } else {
      const place = WHOLE.format(all.indexOf(row) + 1);
      line.append(element("b", "", `Call ${place} of ${count}.`), link(`All together: ${timeOf(group)}`, () => select(group, "table")));
    }
    line.append(link("List them", () => rangeTable.listCalls(group)));
    return [line];
  }

  /** @param {Row} row */
  function describe(row) {
    const time = element("p", "hint time", valueElement("span", row, TIME));
    if (row === outside) time.append(`, ${((100 * (row.numbers[TIME] ?? 0)) / (data.elapsed || 1)).toFixed(1)}% of the frame`);
    else if (row.numbers[TIME] !== null) time.append(`, ${shareOf(row, TIME).toFixed(1)}% of the time in ranges`);
    if (row.queue !== null) time.append(`, on the queue ${row.queue}`);
    if (row.command) time.append(`; ${row.command}`);
    if (row.alone) {
      const [number, mark] = row.alone;
      const alone = element("span", mark ? "estimated" : "", (mark ? "~" : "") + quantity(number, "nanoseconds"));
      alone.title = `With nothing running beside it; ${data.qualities[mark]}`;
      time.append("; ", alone, " alone");
    }
    const gauges = row.gauges.map((it) => gauge(row, it));
    const isScaled = row.gauges.some(([, metric, percent]) => percent !== row.numbers[FIRST_METRIC + metric]);
    if (isScaled) gauges.push(element("div", "hint", "The SMs' figures here are of the few that can draw."));
    if (row.occupancy) gauges.push(element("div", "hint", row.occupancy));
    return [
      element("h2", "", pathOf(row).slice(-2000)),
      ...calls(row),
      time,
      element("p", data.diagnosed ? "verdict" : "hint", row.verdict),
      element("p", "reason", row.reason),
      element("p", "advice", data.advice[row.advice ?? -1] ?? ""),
      ...linesLink(row),
      ...group("Percent of peak", gauges),
      ...group("Shaders", pipelines(row)),
      ...group("All values", row.numbers.map((_, column) => pair(row, column))),
    ];
  }

  const details = byId("details");
  details.append(element("p", "hint", "This frame has no ranges."));
  selection.listeners.push(() => {
    if (selection.row) details.replaceChildren(...describe(selection.row));
    details.scrollTop = 0;
  });
}
