// The picture of one run: lanes that share a horizontal axis of tasks. It is a canvas, since a model
// may have a hundred thousand of them.

const GUTTER = 92, ROW = 20, GAP = 10, BARS = 64, ARENA = 280, MAX_NESTING = 8, MAX_STREAM_ROWS = 16;

// A step of 1, 2 or 5 times a power of ten, of which at most `count` make up `span`.
function roundStep(span, count) {
  const power = 10 ** Math.floor(Math.log10(span / count));
  return power * [1, 2, 5, 10].find(factor => span / (power * factor) <= count * 1.001);
}

// A lane has a title, a height and boxes. A box covers the tasks [first, last], from `top` down to
// `bottom` as fractions of the lane. It shows the first of its `labels` that fits. With `scale`, the
// lane's top stands for that much.

// A row for each level of a name such as "main/if3/then/0".
function controlLane(variant) {
  const boxes = [], latest = [];
  for (const { name, tasks } of variant.parts.filter(part => part.tasks.length > 0)) {
    const steps = name.split("/").slice(1, MAX_NESTING + 1);
    steps.forEach((step, row) => {
      const tip = ["main", ...steps.slice(0, row + 1)].join("/");
      const labels = [/^\d+$/.test(step) ? `part ${step}` : step, step];
      if (latest[row]?.tip !== tip)
        boxes.push((latest[row] = { tip, labels, row, first: tasks[0].position }));
      latest[row].last = tasks.at(-1).position;
    });
  }
  return rowsLane("Control", boxes, latest.length);
}

function rowsLane(title, boxes, rows) {
  for (const box of boxes) Object.assign(box, { top: box.row / rows, bottom: (box.row + 0.92) / rows });
  return { title, boxes, height: ROW * Math.min(rows, MAX_STREAM_ROWS) };
}

const taskBox = task => ({ task, first: task.position, last: task.position });

function barLane(title, tasks, valueOf, text) {
  const scale = largest(tasks, task => valueOf(task) || 0);
  const boxes = tasks.filter(task => valueOf(task) > 0)
    .map(task => ({ ...taskBox(task), top: 1 - valueOf(task) / scale, bottom: 1 }));
  return { title, boxes, height: BARS, scale, text, ticks: 3 };
}

// A task on another stream may be running until the calling thread waits for it.
function streamLanes(tasks) {
  const streams = groupBy(tasks, task => task.stream ?? 0);
  return streams.sort(([a], [b]) => (a.stream ?? 0) - (b.stream ?? 0)).map(members => {
    const boxes = members.map((task, i) => {
      const busy = task.position + (task.busy_until ?? task.index) - task.index;
      const last = Math.min(busy, (members[i + 1]?.position ?? Infinity) - 1);
      const { name, op = "" } = task.nodes[0] ?? {};
      return { ...taskBox(task), last, row: 0, labels: [name || task.kernel, op] };
    });
    return rowsLane(`Stream ${members[0].stream ?? 0}`, boxes, 1);
  });
}

function arenaLane(variant) {
  const scale = largest(variant.parts, part => part.size);
  const shift = variant.tasks[0]?.index;
  const boxes = variant.buffers.filter(buffer => buffer.start >= 0 && buffer.size > 0).map(buffer => ({
    buffer,
    task: buffer.writer,
    first: buffer.first_task - shift,
    last: buffer.last_task - shift,
    top: 1 - (buffer.start + buffer.size) / scale,
    bottom: 1 - buffer.start / scale,
    labels: [buffer.holds, bytesText(buffer.size)],
  }));
  if (boxes.length === 0) return { title: "Arena", boxes, height: ROW, note: "not used" };
  return { title: "Arena", boxes, height: ARENA, scale, text: bytesText, ticks: 6 };
}

function makeLanes(variant) {
  const { tasks } = variant;
  const lanes = [
    variant.parts.length > 1 && controlLane(variant),
    variant.us > 0 ? barLane("Time", tasks, task => task.us, timeText)
                   : barLane("Operations", tasks, task => task.work, operationsText),
    ...streamLanes(tasks),
    arenaLane(variant),
  ].filter(lane => lane && (lane.boxes.length > 0 || lane.note));
  let y = 0;
  for (const lane of lanes) {
    lane.y = y + (lane.scale ? ROW + 4 : 0);
    y = lane.y + lane.height + GAP;
  }
  return { lanes, height: y + ROW };
}

class Timeline {
  // `describe` gives the words for a box under the pointer.
  constructor(canvas, { onChoose, describe }) {
    Object.assign(this, { canvas, onChoose, describe, pen: canvas.getContext("2d") });
    canvas.onpointerdown = event => this.press(event);
    canvas.onpointermove = event => (this.drag ? this.pan(event) : this.hover(event));
    canvas.onpointerup = event => this.release(event);
    canvas.onpointercancel = () => (this.drag = null);
    canvas.onpointerleave = () => (byId("tip").hidden = true);
    canvas.addEventListener("wheel", event => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
  }

  // Task i lies between edges[i] and edges[i + 1].
  show(variant, byTime) {
    Object.assign(this, { variant, byTime, edges: [0] });
    for (const task of variant.tasks) this.edges.push(this.edges.at(-1) + (byTime ? task.us : 1));
    this.length = this.edges.at(-1) || 1;
    this.look(0, this.length);
    this.update();
  }

  update() {
    Object.assign(this, makeLanes(this.variant));
    this.canvas.style.height = `${this.height}px`;
    this.redraw();
  }

  look(start, span) {
    const narrowest = Math.min(this.length, this.byTime ? this.length / 1e5 : 4);
    this.span = clamp(span, narrowest, this.length);
    this.start = clamp(start + (span - this.span) / 2, 0, this.length - this.span);
    this.redraw();
  }

  // Around the chosen task if it is in sight, unless `centre` is given.
  zoom(factor, centre) {
    const chosen = this.edges[this.chosen?.position];
    const isSeen = chosen >= this.start && chosen <= this.start + this.span;
    centre ??= isSeen ? chosen : this.start + this.span / 2;
    this.look(centre - (centre - this.start) * factor, this.span * factor);
  }

  choose(task) {
    this.chosen = task;
    const [left, right] = [this.edges[task.position], this.edges[task.position + 1]];
    const isSeen = right > this.start && left < this.start + this.span;
    this.look(isSeen ? this.start : (left + right - this.span) / 2, this.span);
  }

  // Tasks that fail `matches` fade.
  highlight(matches) {
    this.matches = matches;
    this.redraw();
  }

  get pixelsPerUnit() { return (this.width - GUTTER) / this.span; }
  xOf(value) { return GUTTER + (value - this.start) * this.pixelsPerUnit; }
  valueAt(x) { return this.start + (x - GUTTER) / this.pixelsPerUnit; }

  // However small a box is, it keeps a pixel.
  rectangle(lane, box) {
    const x = Math.max(this.xOf(this.edges[box.first]), GUTTER - 2);
    const right = Math.min(this.xOf(this.edges[box.last + 1]), this.width + 2);
    if (right <= x) return null;
    const height = Math.max((box.bottom - box.top) * lane.height, 1);
    return [x, lane.y + box.bottom * lane.height - height, Math.max(right - x, 1), height];
  }

  // A box, or else the task whose column it is.
  find({ offsetX: x, offsetY: y }) {
    if (x < GUTTER) return null;
    const covers = ([left, top, width, height]) =>
      x >= left && x <= left + width && y >= top - 1 && y <= top + height + 1;
    const lane = this.lanes.find(({ y: top, height }) => y >= top && y <= top + height);
    const box = lane?.boxes.findLast(each => covers(this.rectangle(lane, each) ?? []));
    const value = this.valueAt(x);
    const task = this.variant.tasks.find(({ position }) => this.edges[position + 1] > value);
    return box ?? (task && { task });
  }

  press(event) {
    this.drag = { x: event.clientX, start: this.start, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  pan(event) {
    const distance = event.clientX - this.drag.x;
    this.drag.hasMoved ||= Math.abs(distance) > 3;
    byId("tip").hidden = true;
    if (this.drag.hasMoved) this.look(this.drag.start - distance / this.pixelsPerUnit, this.span);
  }

  release(event) {
    const box = this.drag && !this.drag.hasMoved && this.find(event);
    this.drag = null;
    if (box) this.onChoose(box.task ?? this.variant.tasks[box.first]);
  }

  wheel(event) {
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), this.valueAt(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.look(this.start + event.deltaX / this.pixelsPerUnit, this.span);
    else
      return;
    event.preventDefault();
  }

  hover(event) {
    const box = this.find(event), tip = byId("tip");
    tip.hidden = !box;
    if (!box) return;
    tip.textContent = box.tip ?? this.describe(box);
    tip.style.left = "0";
    tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tip.offsetHeight)}px`;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const { canvas, pen } = this;
    const style = getComputedStyle(canvas);
    this.colours = Object.fromEntries(
      ["card", "ink", "quiet", "line", "band"].map(name => [name, style.getPropertyValue(`--${name}`)]));
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";

    for (const lane of this.lanes) this.drawFrame(lane);
    this.drawAxis();
    pen.beginPath();
    pen.rect(GUTTER, 0, this.width - GUTTER, this.height);
    pen.clip();
    for (const lane of this.lanes) for (const box of lane.boxes) this.drawBox(lane, box);
    if (this.chosen) this.drawChoice(this.chosen);
  }

  write(text, x, y, align, colour = this.colours.quiet) {
    Object.assign(this.pen, { textAlign: align, fillStyle: colour });
    this.pen.fillText(text, x, y);
  }

  drawFrame(lane) {
    const { pen, colours } = this;
    this.write(lane.title, 0, lane.scale ? lane.y - 16 : lane.y + ROW / 2, "left", colours.ink);
    if (lane.note) this.write(lane.note, GUTTER, lane.y + ROW / 2, "left");
    if (!lane.scale) return;
    const step = roundStep(lane.scale, lane.ticks);
    for (let tick = 0; tick * step <= lane.scale; tick++) {
      const y = Math.round(lane.y + lane.height * (1 - tick * step / lane.scale));
      this.write(tick ? lane.text(tick * step) : "0", GUTTER - 8, y, "right");
      pen.fillStyle = colours.line;
      pen.fillRect(GUTTER - 4, y, this.width, 1);
    }
  }

  drawAxis() {
    const y = this.height - ROW, first = this.variant.tasks[0]?.index ?? 0;
    const shift = this.byTime ? 0 : first - 0.5;
    const step = Math.max(roundStep(this.span, Math.max((this.width - GUTTER) / 80, 1)), this.byTime ? 0 : 1);
    this.write(this.byTime ? "Elapsed, µs" : "Task", 0, y + 8, "left", this.colours.ink);
    for (let tick = Math.max(Math.ceil((this.start + shift) / step), 0); ; tick++) {
      const x = this.xOf(tick * step - shift);
      if (!(x < this.width - 12)) return;
      this.write(countText(tick * step), x, y + 8, "center");
      this.pen.fillRect(Math.round(x), y - 6, 1, 5);
    }
  }

  drawBox(lane, box) {
    const { pen, colours } = this;
    const rectangle = this.rectangle(lane, box);
    if (!rectangle) return;
    const [x, y, width, height] = rectangle;
    pen.globalAlpha = box.task && this.matches?.(box.task) === false ? 0.15 : 1;
    pen.fillStyle = box.task?.kind.colour ?? colours.band;
    pen.fillRect(x, y + (height > 3), width - (width > 3), height - (height > 3));
    if (box.labels && width > 24 && height > 13) {
      const label = box.labels.find(text => pen.measureText(text).width < width - 8) ?? "";
      const colour = box.task ? "#10141a" : colours.ink;
      this.write(label, x + 4, y + Math.min(height / 2 + 1, 12), "left", colour);
    }
    pen.globalAlpha = 1;
  }

  // What the task writes has a solid outline, and what it reads a dashed one.
  drawChoice(task) {
    const { pen } = this;
    const [x, , width] = this.rectangle({ y: 0, height: 1 }, taskBox(task)) ?? [];
    Object.assign(pen, { fillStyle: this.colours.ink, strokeStyle: this.colours.ink, lineWidth: 1.5 });
    pen.globalAlpha = width < 4 ? 0.6 : 0.1;
    pen.fillRect(x, 0, width, this.height - ROW - GAP);
    pen.globalAlpha = 1;
    const touched = new Set([...task.reads, ...task.writes]);
    for (const lane of this.lanes) {
      for (const box of lane.boxes) {
        const rectangle = (box.buffer ? touched.has(box.buffer) : box.task === task) && this.rectangle(lane, box);
        pen.setLineDash(rectangle && box.buffer && !task.writes.includes(box.buffer) ? [4, 3] : []);
        if (rectangle) pen.strokeRect(...rectangle);
      }
    }
  }
}
