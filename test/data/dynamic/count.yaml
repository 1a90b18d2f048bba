# Both outputs' sizes depend on the input's value: 0 to limit - 1, and a loop's running totals.
inputs:
  limit: {type: i64, shape: []}
symbols:
  count: [0, 1000000]
constants:
  zero: {type: i64, data: 0}
nodes:
- {out: measured, name: size, op: measure, in: [limit], symbol: count}
- {out: numbers, op: iota, shape: [count]}
- {out: begins, op: less, in: [zero, limit]}
- out: [turns, total, totals]
  op: while
  in: [begins, zero, zero, limit]
  symbol: steps
  carried: 2
  body:
    inputs:
      turn: {type: i64, shape: []}
      sum: {type: i64, shape: []}
      end: {type: i64, shape: []}
    constants:
      one: {type: i64, data: 1}
    nodes:
    - {out: next_turn, op: add, in: [turn, one]}
    - {out: next_sum, op: add, in: [sum, turn]}
    - {out: goes_on, op: less, in: [next_turn, end]}
    outputs: [goes_on, next_turn, next_sum, {stacked: next_sum}]
outputs: [numbers, totals]
