// All that is known of the chosen task.

const MAX_LISTED = 60;
// Semicolons part a description's stages, except in the quoted name of a symbol.
const STAGE = /(?:'[^']*'|[^;])+/g;

const nodeText = node => `${node.name || "(no name)"} (${node.op})`;

function listSection(title, tag, items, show) {
  const entry = (...children) => element("li", {}, ...children);
  if (items.length === 0) return [];
  return [
    element("h3", {}, title),
    element(tag, {}, someOf(items, MAX_LISTED, item => entry(show(item)), entry)),
  ];
}

function placeText(buffer) {
  if (buffer.start >= 0) return `at ${countText(buffer.start)} in the arena`;
  return buffer.port === undefined ? "passed between sub-models" : `the model's "${buffer.port}"`;
}

function taskFacts(model, task) {
  const { measured } = task;
  const facts = [
    ["Sub-model", model.meta.dynamic && task.part.name],
    ["Stream", task.stream > 0 && `${task.stream}, joined after task ${task.busy_until}`],
    ["Steps", task.steps && `${task.steps}, in a recurrence`],
    ["Operations", operationsText(task.work)],
    ["Bytes moved", bytesText(task.traffic)],
    ["Weights", task.weight_bytes > 0 && bytesText(task.weight_bytes)],
    ["Time", model.profile && (measured ? `${timeText(task.us)} in ${plural(measured.calls, "call")}` : "did not run")],
    ["GFLOP/s", measured && figureText(rate([task], "operations"))],
    ["GB/s", measured && figureText(rate([task], "bytes"))],
  ];
  return element("dl", {}, facts.filter(([, text]) => text)
    .flatMap(([title, text]) => [element("dt", {}, title), element("dd", {}, text)]));
}

function showTask(model, task, choose) {
  const taskLink = index => link(String(index), () => choose(model.meta.tasks[index]));
  const others = (words, indices) => {
    const rest = indices.filter(index => index !== task.index);
    const links = someOf(rest, 8, (index, i) => element("span", {}, i ? ", " : " ", taskLink(index)));
    return rest.length > 0 ? [quiet(`; ${words}`), ...links] : [];
  };
  const bufferEntry = (buffer, links) =>
    [code(buffer.holds), element("br"), quiet(`${bytesText(buffer.size)}, ${placeText(buffer)}`), ...links];
  const isInternal = ({ writers }) => writers.length === 1 && writers[0] === task.index;
  const stages = task.description.match(STAGE) ?? [];
  const schedule = stages.length > 1 && stages.pop();
  const calls = task.group.tasks;

  fill(byId("task"),
    element("h2", {}, swatch(task.kind), `Task ${task.index}`),
    element("p", {}, code(task.kernel)),
    taskFacts(model, task),
    listSection("Source nodes", "ul", task.nodes, node => [node.name || "(no name)", " ", quiet(node.op)]),
    listSection("Fused stages", "ol", stages, stage => stage),
    schedule && element("p", { className: "quiet" }, `Division of work:${schedule}`),
    listSection("Reads", "ul", task.reads.filter(buffer => !isInternal(buffer)), buffer => bufferEntry(buffer, others("from task", buffer.writers))),
    listSection("Writes", "ul", task.writes, buffer => bufferEntry(buffer, others("for task", buffer.readers))),
    calls.length > 1 && [
      element("h3", {}, `${countText(calls.length)} tasks share this kernel`),
      element("p", { className: "calls" }, someOf(calls, MAX_LISTED, ({ index }) => taskLink(index))),
    ]);
}

function describeBox({ task, buffer }) {
  if (buffer) {
    const life = `Needed from task ${buffer.first_task} to task ${buffer.last_task}`;
    return `${shorten(buffer.holds, 200)}\n${bytesText(buffer.size)}, ${placeText(buffer)}\n${life}`;
  }
  const time = task.measured ? `, ${timeText(task.us)}` : "";
  return `Task ${task.index}: ${task.kernel}${time}\n${shorten(task.nodes.map(nodeText).join(", "), 200)}`;
}
