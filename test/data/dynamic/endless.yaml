# A loop that never ends if `goes_on` is true. Its body computes nothing.
inputs:
  goes_on: {type: bool, shape: []}
  x: {type: f32, shape: [2]}
nodes:
- out: [kept]
  op: while
  in: [goes_on, x, goes_on]
  symbol: steps
  carried: 1
  body:
    inputs:
      value: {type: f32, shape: [2]}
      again: {type: bool, shape: []}
    nodes: []
    outputs: [again, value]
- {out: y, op: neg, in: [kept]}
outputs: [y]
