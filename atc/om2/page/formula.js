// Sizes in a package are formulas over its symbols, as graph/dim_text.c prints them.

const TOKEN = /\d+|\w+|'(?:[^']|'')*'|\S/g;

// `sizeOf` gives a symbol's value from its name.
function evaluate(formula, sizeOf) {
  if (/^\d*$/.test(formula)) return Number(formula);
  const tokens = formula.match(TOKEN);
  let next = 0;
  const accept = sign => tokens[next] === sign && ++next;

  function sumUntil(end) {
    const value = sum();
    return accept(end) ? value : NaN;
  }

  function factor() {
    if (accept("-")) return -factor();
    if (accept("(")) return sumUntil(")");
    const token = tokens[next++] ?? "";
    if (/^\d/.test(token)) return Number(token);
    if ((token === "min" || token === "max") && accept("("))
      return Math[token](sumUntil(","), sumUntil(")"));
    return sizeOf(token[0] === "'" ? token.slice(1, -1).replaceAll("''", "'") : token);
  }

  function product() {
    for (let value = factor(); ; ) {
      if (accept("*")) {
        value *= factor();
      } else if (accept("/")) {
        const divisor = factor();
        value = divisor === 0 ? 0 : Math.floor(value / divisor);
      } else {
        return value;
      }
    }
  }

  function sum() {
    for (let value = product(); ; ) {
      if (accept("+")) value += product();
      else if (accept("-")) value -= product();
      else return value;
    }
  }

  return sum();
}
