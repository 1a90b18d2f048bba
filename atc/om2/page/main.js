// Fills in the page, and keeps its parts showing the same variant, sizes and task.

const model = loadModel(JSON.parse(byId("data").textContent));
const { meta, profile } = model;
const timeline = new Timeline(byId("timeline"), { onChoose: chooseTask, describe: describeBox });
let variant, chosenTask;

const sumOf = key => ({ tasks }) => total(tasks, task => task[key] ?? 0);
const timeColumns = () => !profile ? [] : [
  { title: "Time", value: sumOf("us"), cell: us => (us > 0 ? timeText(us) : "–"), sortsFirst: true },
  {
    title: "Share",
    value: item => sumOf("us")(item) / variant.us,
    cell: share => (share > 0 ? `${(100 * share).toFixed(1)}%` : "–"),
  },
];

const kernelTable = new Table(byId("kernels"), [
  { title: "First", value: kernel => kernel.first.index, cell: String, rising: true, sortsFirst: !profile },
  { title: "Kernel and source nodes", cell: kernelCell },
  { title: "Tasks", value: kernel => kernel.tasks.length, cell: countText },
  { title: "Weights", value: sumOf("weight_bytes"), cell: bytes => (bytes ? bytesText(bytes) : "–") },
  !profile && { title: "Operations", value: sumOf("work"), cell: operationsText },
  !profile && { title: "Bytes moved", value: sumOf("traffic"), cell: bytesText },
  ...timeColumns(),
  profile && { title: "GFLOP/s", value: kernel => rate(kernel.tasks, "operations"), cell: figureText },
  profile && { title: "GB/s", value: kernel => rate(kernel.tasks, "bytes"), cell: figureText },
], kernel => chooseTask(kernel.tasks.find(matchesFilter)));

const partTable = new Table(byId("parts-table"), [
  { title: "First", value: part => part.first_task, cell: String, rising: true, sortsFirst: true },
  { title: "Name", cell: part => code(part.name) },
  { title: "Tasks", value: part => part.task_count, cell: countText },
  { title: "Arena", value: part => part.size, cell: bytesText },
  { title: "As a formula", cell: part => code(shorten(part.arena_bytes, 200)) },
  ...timeColumns(),
], part => part.tasks.length > 0 && chooseTask(part.tasks[0]));

const wanted = () => byId("filter").value.trim().toLowerCase();
const matchesFilter = task => task.text.includes(wanted());

// The nodes that were searched for come first.
function kernelCell({ first, nodes }) {
  const text = wanted();
  const isFound = node => `${node.name} ${node.op}`.toLowerCase().includes(text);
  const ordered = [...nodes.filter(isFound), ...nodes.filter(node => !isFound(node))];
  const names = someOf(ordered, 4, (node, i) => (i ? ", " : "") + shorten(nodeText(node), 100));
  return [
    swatch(first.kind),
    element("b", { className: "code" }, first.kernel), " ", quiet(shorten(first.description, 110)),
    element("div", {}, names),
  ];
}

function showFacts() {
  const fact = (title, figure, remark) => element("div", {},
    element("dt", {}, title), element("dd", {}, element("b", {}, figure), quiet(remark)));
  const attached = meta.total_stream_num - meta.stream_num;
  fill(byId("facts"),
    fact("Weights", bytesText(meta.weight_bytes), "shared by all contexts"),
    fact("Arena", bytesText(largest(variant.parts, part => part.size)),
      meta.dynamic ? "for the run below" : `and ${bytesText(meta.scratch_bytes)} for each thread`),
    fact("Kernels", countText(new Set(variant.tasks.map(task => task.kernel)).size),
      `in ${plural(variant.tasks.length, "task")}`),
    fact("Streams", countText(meta.total_stream_num),
      attached ? `${countText(attached)} attached by operators` : "counting the calling thread"),
    profile && fact("Median run", timeText(profile.median_us),
      `on ${plural(profile.threads, "thread")}`));
}

function portText(port) {
  const sizes = port.shape?.map((size, axis) => port.open?.find(open => open.axis === axis)?.label ?? size);
  const kind = (port.optional ? "optional " : "") + (port.kind === "sequence" ? "sequence of " : "");
  return `${kind}${port.type}[${sizes?.join(",") ?? "..."}]`;
}

function showPorts() {
  const extended = new Map((meta.caches ?? []).map(({ input, output }) => [meta.outputs[output], meta.inputs[input]]));
  const nameCell = port => [port.name, extended.has(port) && quiet(` extends ${extended.get(port).name}`)];
  for (const [key, title] of [["inputs", "Input"], ["outputs", "Output"]]) {
    new Table(byId(key), [{ title, cell: nameCell }, { title: "Type", cell: port => code(portText(port)) }])
      .show(meta[key]);
  }
  byId("ports").open = meta.inputs.length <= 3 && meta.outputs.length <= 3;
  fill(byId("ports-summary"), `${plural(meta.inputs.length, "input")}, ${plural(meta.outputs.length, "output")}`);
}

function showKernels() {
  const text = wanted();
  const matches = task => task.text.includes(text);
  const found = variant.kernels.filter(kernel => kernel.tasks.some(matches));
  kernelTable.show(found);
  timeline.highlight(matches);
  fill(byId("kernel-count"), text ? `${countText(found.length)} of ${countText(variant.kernels.length)}` : "");
}

function chooseTask(task) {
  chosenTask = task;
  timeline.choose(task);
  kernelTable.choose(task.group);
  partTable.choose(task.part);
  showTask(model, task, chooseTask);
}

function showFigures() {
  showFacts();
  showKernels();
  partTable.show(variant.parts);
  byId("task").hidden = !chosenTask;
  if (chosenTask) chooseTask(chosenTask);
}

function sizeField(symbol) {
  const { low: min, high: max, value } = symbol;
  const field = element("input", { type: "number", min, max, value });
  field.onchange = () => {
    field.value = symbol.value = clamp(Math.round(field.value), min, max);
    applySizes(model, variant);
    timeline.update();
    showFigures();
  };
  return element("label", {}, code(shorten(symbol.name, 60)), " ", field);
}

const showTimeline = () => timeline.show(variant, variant.us > 0 && byId("axis").value === "time");

function chooseVariant() {
  variant = model.variants[byId("variant").selectedIndex];
  const symbols = applySizes(model, variant);
  const timed = profile?.input_shape && quiet(`Times are for ${shorten(profile.input_shape, 80)}`);
  fill(byId("sizes"), quiet("Sizes"), symbols.map(sizeField), timed).hidden = symbols.length === 0;
  const kinds = KINDS.filter(kind => variant.tasks.some(task => task.kind === kind));
  fill(byId("legend"), kinds.map(kind => element("span", {}, swatch(kind), kind.name)));
  fill(byId("parts-summary"), `${plural(variant.parts.length, "plan")} of the arena`);
  byId("axis-choice").hidden = variant.us === 0;
  const cost = task => (variant.us > 0 ? task.us : task.work);
  chosenTask = variant.tasks.reduce((most, task) => (cost(task) > cost(most) ? task : most), variant.tasks[0]);
  showTimeline();
  showFigures();
}

function stepThroughTasks(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const task = variant.tasks[chosenTask?.position + step];
  if (!task) return;
  event.preventDefault();
  chooseTask(task);
}

function start() {
  document.title = byId("name").textContent = model.file;
  const others = meta.targets.filter((target) => target !== meta.target).join(", ");
  const target = others ? `${meta.target} (not shown: ${others})` : meta.target;
  const origin = [meta.name, target, `atc ${meta.compiler_version}`, ...meta.options];
  byId("origin").textContent = origin.filter(Boolean).map(text => shorten(text, 200)).join(" · ");
  showPorts();

  const options = model.variants.map(({ name, us }) =>
    element("option", { selected: us > 0 }, shorten(name || "main", 80) + (us > 0 ? " (profiled)" : "")));
  fill(byId("variant"), options).onchange = chooseVariant;
  byId("variant-choice").hidden = options.length < 2;
  byId("parts").hidden = !meta.dynamic;
  byId("axis").onchange = showTimeline;
  byId("filter").oninput = showKernels;
  byId("zoom-in").onclick = () => timeline.zoom(1 / 3);
  byId("zoom-out").onclick = () => timeline.zoom(3);
  byId("zoom-all").onclick = showTimeline;
  byId("timeline").onkeydown = stepThroughTasks;
  chooseVariant();
}

start();
