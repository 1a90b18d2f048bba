// The package's records (docs/package.md), joined to each other and to the profile.

// The first whose pattern matches a task's description gives its colour.
const KINDS = [
  { name: "custom operator", pattern: / on the (host|device)/, colour: "#d55e00" },
  { name: "depthwise", pattern: /depthwise/, colour: "#2fae88" },
  { name: "Winograd", pattern: /F\(\d+,3\)/, colour: "#9a7fdb" },
  { name: "convolution", pattern: /\bconv\b/, colour: "#4b8fe2" },
  { name: "matrix product", pattern: /\bmatmul\b/, colour: "#e6a532" },
  { name: "reduction or pool", pattern: /\b(reduce|pool|scan|sort)/, colour: "#d67fb0" },
  { name: "copy", pattern: /^(copy|gather|scatter) to/, colour: "#99a2ad" },
  { name: "other", pattern: /^/, colour: "#5cbfd4" },
];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

function joinTasks(meta, profile) {
  meta.tasks.forEach((task, index) => {
    const kind = KINDS.find(({ pattern }) => pattern.test(task.description));
    Object.assign(task, { index, kind, reads: [], writes: [], us: 0 });
  });
  for (const measured of profile?.tasks ?? [])
    Object.assign(meta.tasks[measured.task], { measured, us: measured.us });
  for (const buffer of meta.buffers ?? []) {
    for (const index of buffer.readers) meta.tasks[index].reads.push(buffer);
    for (const index of buffer.writers) meta.tasks[index].writes.push(buffer);
    buffer.writer = meta.tasks[buffer.writers[0] ?? buffer.first_task];
  }
}

// A static model is one sub-model.
function joinParts(meta) {
  const whole = { name: "main", variant: "", first_task: 0, task_count: meta.tasks.length };
  const parts = meta.sub_models ?? [{ ...whole, arena_bytes: String(meta.arena_bytes) }];
  for (const part of parts) {
    part.tasks = meta.tasks.slice(part.first_task, part.first_task + part.task_count);
    part.offsets = [];
    part.buffers = [];
    for (const task of part.tasks) task.part = part;
  }
  for (const offset of meta.offsets ?? []) parts[offset.sub_model].offsets.push(offset);
  for (const buffer of meta.buffers ?? []) meta.tasks[buffer.first_task].part.buffers.push(buffer);
  return parts;
}

// The tasks that call one function. Custom tasks differ only in their descriptions.
function makeKernel(tasks) {
  const nodes = groupBy(tasks.flatMap(task => task.nodes), node => `${node.op} ${node.name}`);
  const kernel = { tasks, first: tasks[0], nodes: nodes.map(([node]) => node) };
  for (const task of tasks) {
    task.group = kernel;
    const names = task.nodes.map(node => `${node.name} ${node.op}`);
    task.text = [task.kernel, task.description, ...names].join("\n").toLowerCase();
  }
  return kernel;
}

function makeVariant(parts) {
  const tasks = parts.flatMap(part => part.tasks);
  tasks.forEach((task, position) => (task.position = position));
  const kernels = groupBy(tasks, task => `${task.kernel} ${task.description}`).map(makeKernel);
  const buffers = parts.flatMap(part => part.buffers);
  return { name: parts[0].variant, parts, tasks, kernels, buffers, us: total(tasks, task => task.us) };
}

// As `om2 bench` prints them: "ids:1,128;mask:1,128". A name may itself hold ":" and ";".
function profiledShape(profile, port) {
  const text = ";" + (profile?.input_shape ?? "");
  const start = text.indexOf(`;${port.name}:`);
  return start < 0 ? [] : text.slice(start + port.name.length + 2).split(";")[0].split(",").map(Number);
}

// By name. They start at the profile's sizes, or else at small ones.
function makeSymbols(meta, profile) {
  const symbols = (meta.symbols ?? []).map(({ name, low = 0, high = 2 ** 31 }) => (
    { name, low, high, value: 32 }));
  for (const port of [...(meta.input_parts ?? []), ...meta.inputs]) {
    for (const { axis, symbol } of port.open ?? []) {
      const chosen = symbols[symbol] ?? {};
      chosen.value = profiledShape(profile, port)[axis] ?? (axis === 0 ? 1 : chosen.value);
    }
  }
  for (const symbol of symbols) symbol.value = clamp(symbol.value, symbol.low, symbol.high);
  return new Map(groupBy(symbols, symbol => symbol.name).map(([first]) => [first.name, first]));
}

function loadModel({ file, package: meta, profile }) {
  joinTasks(meta, profile);
  const variants = groupBy(joinParts(meta), part => part.variant).map(makeVariant);
  return { file, meta, profile, variants, symbols: makeSymbols(meta, profile) };
}

// Works out the variant's formulas at the symbols' values. Returns the symbols that mattered.
function applySizes(model, variant) {
  const used = new Set();
  const known = new Map();
  function sizeOf(name) {
    const symbol = model.symbols.get(name);
    if (symbol) used.add(symbol);
    return symbol?.value ?? NaN;
  }
  function valueOf(formula) {
    if (!known.has(formula)) known.set(formula, Math.max(evaluate(formula, sizeOf), 0));
    return known.get(formula);
  }

  for (const part of variant.parts) {
    part.size = valueOf(part.arena_bytes);
    const offsets = new Map();
    const sizeOrOffset = name => offsets.get(name) ?? sizeOf(name);
    for (const { name, value } of part.offsets) offsets.set(name, evaluate(value, sizeOrOffset));
    for (const buffer of part.buffers) {
      buffer.size = valueOf(buffer.bytes);
      buffer.start = buffer.offset && evaluate(buffer.offset, sizeOrOffset);
    }
  }
  for (const task of variant.tasks) {
    const steps = valueOf(task.steps ?? "1");
    task.work = valueOf(task.operations) * steps;
    task.traffic = valueOf(task.bytes) * steps;
  }
  return [...used];
}

// Over the measured calls of these tasks, in thousands of millions a second.
const rate = (tasks, key) =>
  total(tasks, task => (task.measured ? task.measured[key] ?? NaN : 0)) /
  total(tasks, task => task.us) / 1000;
