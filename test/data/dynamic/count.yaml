# The output's size is the input's value.
inputs:
  limit: {type: i64, shape: []}
constants:
  zero: {type: i64, data: 0}
  one: {type: i64, data: 1}
nodes:
- {out: numbers, op: Range, in: [zero, limit, one]}
outputs: [numbers]
