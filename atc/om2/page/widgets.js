// Numbers as text, and elements. A string only ever becomes a text node, so a model's names cannot
// be markup.

const byId = id => document.getElementById(id);
const total = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);
const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const countText = count => count.toLocaleString("en");
const plural = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const shorten = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
const figureText = value => (Number.isFinite(value) ? String(Number(value.toPrecision(3))) : "–");

function scaledText(value, units) {
  if (!Number.isFinite(value)) return "–";
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return figureText(value) + units[unit];
}
const bytesText = bytes => scaledText(bytes, [" B", " kB", " MB", " GB", " TB"]);
const timeText = us => scaledText(us, [" µs", " ms", " s"]);
const operationsText = count => scaledText(count, ["", " k", " M", " G", " T"]);

// Children that are null, undefined or false are left out.
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if ((child ?? false) !== false) parent.append(child);
  return parent;
}

const element = (tag, properties, ...children) =>
  fill(Object.assign(document.createElement(tag), properties), ...children);
const quiet = text => element("span", { className: "quiet" }, text);
const code = text => element("span", { className: "code" }, text);
const link = (text, onclick) => element("button", { className: "link", onclick }, text);

function swatch(kind) {
  const square = element("span", { className: "swatch" });
  square.style.background = kind.colour;
  return square;
}

// The first `most` of `items`, and then how many more there are.
function someOf(items, most, show, wrap = text => text) {
  const rest = items.length - most;
  return [...items.slice(0, most).map(show), rest > 0 && wrap(quiet(` and ${countText(rest)} more`))];
}

// A column has a title and `cell`. With `value` it holds numbers and can be sorted, the largest first
// unless it is `rising`. Rows are made a page at a time, so that thousands cost nothing.
class Table {
  static PAGE = 100;

  constructor(parent, columns, onChoose) {
    Object.assign(this, { parent, columns: columns.filter(Boolean), onChoose });
    this.order = this.columns.find(column => column.sortsFirst);
  }

  show(items) {
    this.items = items;
    this.rows = new Map();
    const { order } = this;
    const key = item => (order.value(item) || 0) * (order.rising ? 1 : -1);
    this.sorted = order ? [...items].sort((a, b) => key(a) - key(b)) : items;
    const titles = element("tr", {}, this.columns.map(column => this.title(column)));
    this.body = element("tbody");
    this.more = element("button", { onclick: () => this.addPage() });
    fill(this.parent, element("table", {}, element("thead", {}, titles), this.body), this.more);
    this.addPage();
  }

  title(column) {
    if (!column.value) return element("th", {}, column.title);
    const sort = () => {
      this.order = column;
      this.show(this.items);
    };
    const ariaSort = column !== this.order ? null : column.rising ? "ascending" : "descending";
    return element("th", { className: "number", ariaSort }, link(column.title, sort));
  }

  addPage() {
    for (const item of this.sorted.slice(this.rows.size, this.rows.size + Table.PAGE)) {
      const cells = this.columns.map(({ value, cell }) =>
        element("td", { className: value ? "number" : "" }, cell(value ? value(item) : item)));
      const row = element("tr", { className: item === this.chosen ? "chosen" : "" }, cells);
      if (this.onChoose) {
        row.tabIndex = 0;
        row.onclick = () => this.onChoose(item);
        row.onkeydown = event => event.key === "Enter" && this.onChoose(item);
      }
      this.rows.set(item, this.body.appendChild(row));
    }
    const left = this.sorted.length - this.rows.size;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${countText(left)} left)`;
  }

  choose(item) {
    this.rows.get(this.chosen)?.classList.remove("chosen");
    this.rows.get(item)?.classList.add("chosen");
    this.chosen = item;
  }
}
