// The ranges over time, with the sampler's counter tracks below them.

const timeline = (() => {
  const AXIS = 20;
  const LANE = 24;
  const TRACK = 46;
  const MAX_TRACKS = 24;
  const SHORTEST_SPAN_NS = 100;
  const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const tooltip = byId("tooltip");

  /** @param {Row} row */
  const startOf = (row) => row.start ?? 0;
  /** @param {Row} row */
  const endOf = (row) => startOf(row) + (row.numbers[TIME] ?? 0);
  const ran = rows.filter((row) => row.start !== null && row.numbers[TIME] !== null);
  /** Each queue has a lane for each depth, and one for its name if there are several queues. */
  const queues = new Map(rows.map((row) => [row.queue, { top: 0, depths: 0 }]));
  /** @param {Row} row */
  const queueOf = (row) => /** @type {{top: number, depths: number}} */ (queues.get(row.queue));
  for (const row of ran) queueOf(row).depths = Math.max(queueOf(row).depths, row.depth + 1);
  const nameLanes = rows.some((row) => row.queue !== null) ? 1 : 0;
  let lanes = 0;
  for (const queue of queues.values()) {
    queue.top = lanes + nameLanes;
    lanes = queue.top + queue.depths;
  }
  for (const row of rows) row.lane = queueOf(row).top + row.depth;
  const frameEnd = ran.reduce(
    (latest, row) => Math.max(latest, endOf(row)),
    Math.max(data.elapsed, samples.at(-1)?.[1] ?? 0, SHORTEST_SPAN_NS),
  );
  /** Indices into `data.columns`. */
  const tracks = samples.length ? [...data.columns.keys()].slice(0, 4) : [];
  const unitOfColumn = new Map(rows.flatMap((row) => row.gauges.map(([unit, metric]) => [metric, unit])));
  const view = { start: 0, span: frameEnd, width: 1 };

  /** @type {Map<string, string>} */
  const colours = new Map();
  /** A canvas cannot read CSS variables. @param {string} variable @param {?string} limiter */
  function colour(variable, limiter = null) {
    const key = variable + limiter;
    if (!colours.has(key)) {
      const probe = document.body.appendChild(chip(limiter, ""));
      probe.style.color = `var(${variable})`;
      colours.set(key, getComputedStyle(probe).color);
      probe.remove();
    }
    return colours.get(key) ?? "";
  }

  /** @param {number} time */
  const xOf = (time) => clamp(((time - view.start) / view.span) * view.width, -2, view.width + 2);
  /** @param {number} x */
  const timeAt = (x) => view.start + (x / view.width) * view.span;
  /** @param {number} track */
  const topOfTrack = (track) => AXIS + lanes * LANE + track * TRACK + 2;

  function draw() {
    const height = topOfTrack(tracks.length);
    view.width = canvas.clientWidth || 1;
    canvas.style.height = `${height}px`;
    canvas.width = view.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    drawAxis(height);
    drawRanges();
    tracks.forEach(drawTrack);
  }
  const redraw = onceAFrame(draw);

  /** @param {number} height */
  function drawAxis(height) {
    const least = (view.span * 110) / view.width;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const [size, unit] = view.span >= 2e6 ? [1e6, "ms"] : [1e3, "us"];
    const decimals = clamp(Math.ceil(Math.log10(size / step)), 0, 6);
    const first = Math.ceil(view.start / step);
    for (let count = 0; count <= view.span / step; count++) {
      const time = (first + count) * step;
      const x = Math.round(xOf(time));
      pen.fillStyle = colour("--line");
      pen.fillRect(x, 2, 1, height);
      pen.fillStyle = colour("--soft");
      pen.fillText(`${(time / size).toFixed(decimals)} ${unit}`, x + 4, AXIS / 2 - 1);
    }
  }

  /** With no diagnosis to show, colour only tells the levels apart. @param {Row} row */
  const plainColour = (row) => `hsl(${215 - 22 * (row.depth % 4)} 65% 72%)`;

  /** @type {{row: Row, left: number, right: number}[]} Each bar as it was last drawn, the topmost last. */
  let bars = [];

  function drawRanges() {
    bars = [];
    pen.fillStyle = colour("--soft");
    for (const [name, { top }] of nameLanes ? queues : []) {
      pen.fillText(`queue ${name ?? "main"}`.slice(0, 200), 4, AXIS + (top - 0.4) * LANE);
    }
    // Ranges that fall on one pixel are drawn once.
    const lastSliver = new Array(lanes).fill(NaN);
    for (const row of ran) {
      const [left, right] = [xOf(startOf(row)), xOf(endOf(row))];
      if (right < 0 || left > view.width) continue;
      if (right - left < 1) {
        if (lastSliver[row.lane] === Math.floor(left)) continue;
        lastSliver[row.lane] = Math.floor(left);
      }
      const top = AXIS + row.lane * LANE;
      // Medians can overlap, and would then run together.
      if (right - left > 4) pen.clearRect(left - 1, top, 1, LANE - 2);
      pen.fillStyle = data.diagnosed ? colour("--hue", row.limiter) : plainColour(row);
      pen.fillRect(left, top, Math.max(right - left - 1, 1), LANE - 2);
      bars.push({ row, left, right: Math.max(right - 1, left + 1) });
      if (right - left > 28) drawLabel(row, Math.max(left, 0) + 5, right - 4, top);
    }
    const chosen = rangesOf(selection.row).filter((row) => row.start !== null);
    pen.strokeStyle = colour("--text");
    pen.lineWidth = chosen.length > 1 ? 1 : 2;
    for (const row of chosen) {
      const left = xOf(startOf(row));
      pen.strokeRect(left, AXIS + row.lane * LANE, Math.max(xOf(endOf(row)) - left - 1, 1), LANE - 2);
    }
  }

  /** @param {Row} row @param {number} left @param {number} right @param {number} top */
  function drawLabel(row, left, right, top) {
    const name = row.name.slice(0, 200);
    /** @param {string} text */
    const fits = (text) => pen.measureText(text).width <= right - left;
    let label = [`${name}  ${quantity(row.numbers[TIME] ?? 0, "nanoseconds")}`, name, ...(row.shorter ?? [])].find(fits);
    for (let length = Math.min(name.length, Math.floor((right - left) / 4)); !label && length > 0; length--) {
      label = [`${name.slice(0, length)}…`].find(fits);
    }
    pen.fillStyle = "#10141a";
    pen.fillText(label ?? "", left, top + LANE / 2 - 1);
  }

  /** @param {number} index @param {number} track */
  function drawTrack(index, track) {
    const { name, unit } = data.columns[index];
    const floor = unit === "percent" ? 100 : 0;
    const peak = samples.reduce((most, sample) => Math.max(most, sample[2][index] ?? 0), floor);
    const bottom = topOfTrack(track + 1) - 3;
    pen.beginPath();
    for (const [start, end, numbers] of samples) {
      const height = ((numbers[index] ?? 0) / (peak || 1)) * (TRACK - 18);
      if (height > 0) pen.rect(xOf(start), bottom - height, xOf(end) - xOf(start), height);
    }
    pen.fillStyle = colour("--hue", unitOfColumn.get(index));
    pen.fill();
    pen.fillStyle = colour("--line");
    pen.fillRect(0, bottom, view.width, 1);
    pen.fillStyle = colour("--soft");
    pen.fillText(`${name} (0 to ${quantity(peak, unit)})`, 4, topOfTrack(track) + 8);
  }

  /** @param {number} start @param {number} span */
  function show(start, span) {
    view.span = clamp(span, SHORTEST_SPAN_NS, frameEnd);
    view.start = clamp(start, 0, frameEnd - view.span);
    redraw();
  }

  /** Keeps the time at `x` in place. @param {number} factor @param {number} x */
  function zoom(factor, x) {
    const span = clamp(view.span * factor, SHORTEST_SPAN_NS, frameEnd);
    show(timeAt(x) - (x / view.width) * span, span);
  }

  /** Closes in on the selection, or else on the middle. @param {number} factor */
  function zoomToSelection(factor) {
    const middle = timeAt(view.width / 2);
    const middles = rangesOf(selection.row).flatMap((row) => (row.start === null ? [] : (startOf(row) + endOf(row)) / 2));
    const nearest = middles.reduce((best, it) => (Math.abs(it - middle) < Math.abs(best - middle) ? it : best), middles[0] ?? middle);
    const span = clamp(view.span * factor, SHORTEST_SPAN_NS, frameEnd);
    show((factor < 1 ? nearest : middle) - span / 2, span);
  }

  /** The bar on top under the pointer, or else the nearest within three pixels. @param {MouseEvent} event */
  function rowAt({ clientX, offsetY }) {
    // A click names only the pixel, so this takes its middle.
    const x = Math.floor(clientX) + 0.5 - canvas.getBoundingClientRect().left;
    const lane = Math.floor((offsetY - AXIS) / LANE);
    let [found, least] = [/** @type {?Row} */ (null), 3];
    for (const { row, left, right } of bars) {
      const distance = Math.max(left - x, x - right, 0);
      if (row.lane === lane && distance <= least) [found, least] = [row, distance];
    }
    return found;
  }

  /** @param {MouseEvent} event */
  function describe(event) {
    const row = rowAt(event);
    if (row) {
      const verdict = data.diagnosed ? `\n${row.verdict}` : "";
      return `${pathOf(row).slice(-400)}\n${valueElement("span", row, TIME).textContent}${verdict}`;
    }
    const index = tracks[Math.floor((event.offsetY - topOfTrack(0)) / TRACK)];
    const time = timeAt(event.offsetX);
    const number = samples.find(([start, end]) => start <= time && time < end)?.[2][index] ?? null;
    if (number === null) return "";
    return `${data.columns[index].name}\n${quantity(number, data.columns[index].unit)}`;
  }

  /** @type {?{x: number, start: number, moved: boolean}} */
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, start: view.start, moved: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (drag && event.buttons && (drag.moved || Math.abs(event.clientX - drag.x) > 3)) {
      drag.moved = true;
      canvas.setPointerCapture(event.pointerId);
      show(drag.start - ((event.clientX - drag.x) / view.width) * view.span, view.span);
    }
    tooltip.textContent = event.buttons ? "" : describe(event);
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24)}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  });
  canvas.addEventListener("pointerleave", () => (tooltip.hidden = true));
  // The page stays where it is, or the second click of a double one would miss.
  canvas.addEventListener("click", (event) => drag?.moved || select(rowAt(event), "table"));

  /** Fills the view with a range, or with the frame. @param {?Row | undefined} row */
  function fill(row) {
    const span = row?.numbers[TIME] ?? frameEnd;
    show((row?.start ?? 0) - span * 0.05, span * 1.1);
  }
  canvas.addEventListener("dblclick", (event) => fill(rowAt(event)));

  const inOrder = ran.toSorted((one, other) => startOf(one) - startOf(other));
  canvas.addEventListener("keydown", (event) => {
    const [range] = rangesOf(selection.row);
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) select(inOrder[clamp(inOrder.indexOf(range) + step, 0, inOrder.length - 1)], "table");
    else if (event.key === "Enter") fill(range);
    else return;
    event.preventDefault();
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), event.offsetX);
  });
  byId("plot").addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || chooser.contains(/** @type {Node} */ (event.target))) return;
    const pan = { ArrowLeft: -1, a: -1, ArrowRight: 1, d: 1 }[event.key];
    const factor = { "+": 0.5, "=": 0.5, w: 0.5, "-": 2, s: 2 }[event.key];
    if (pan) show(view.start + (pan * view.span) / 5, view.span);
    else if (factor) zoomToSelection(factor);
    else return;
    event.preventDefault();
  });
  byId("zoom-in").addEventListener("click", () => zoomToSelection(0.5));
  byId("zoom-out").addEventListener("click", () => zoomToSelection(2));
  byId("zoom-reset").addEventListener("click", () => show(0, frameEnd));
  addEventListener("resize", redraw);

  const chooser = byId("track");
  const boxes = (samples.length ? data.columns : []).map(({ name }, index) => {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: tracks.includes(index) });
    box.addEventListener("change", () => {
      if (tracks.includes(index)) tracks.splice(tracks.indexOf(index), 1);
      else if (tracks.length < MAX_TRACKS) tracks.push(index);
      box.checked = tracks.includes(index);
      draw();
    });
    return element("label", "", box, ` ${name.slice(0, 70)}`);
  });
  chooser.append(element("div", "card", ...boxes));
  chooser.hidden = !samples.length;

  // Waits before and after the ranges can be most of a frame, so the view starts on the ranges.
  const firstStart = ran.reduce((earliest, row) => Math.min(earliest, startOf(row)), frameEnd);
  const busySpan = ran.reduce((longest, row) => Math.max(longest, endOf(row) - firstStart), 0);
  if (busySpan) show(firstStart - busySpan * 0.01, busySpan * 1.02);

  const limiters = new Set(data.diagnosed ? ran.map((row) => row.limiter) : []);
  byId("legend").append(...[...limiters].map((limiter) => chip(limiter, limiter ?? "no one limiter")));

  selection.listeners.push(() => {
    const chosen = rangesOf(selection.row).filter((row) => row.start !== null);
    const isHidden = chosen.length > 0 && chosen.every((row) => endOf(row) < view.start || startOf(row) > timeAt(view.width));
    show(isHidden ? startOf(chosen[0]) - view.span * 0.1 : view.start, view.span);
  });

  return {
    /** Draws again with the current theme's colours. */
    recolour() {
      colours.clear();
      draw();
    },
  };
})();
