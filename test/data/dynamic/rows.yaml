# y = (x + column) w, with enough work to share among threads. Each row of w is 1, 2, 3.
inputs:
  x: {type: f32, shape: [batch, 64]}
  column: {type: f32, shape: [batch, 1]}
constants:
  ones: {type: f32, shape: [64, 1], data: 1}
  steps: {type: f32, data: [[1, 2, 3]]}
nodes:
- {out: w, op: mul, in: [ones, steps]}
- {out: shifted, op: add, in: [x, column]}
- {out: y, op: matmul, in: [shifted, w]}
outputs: [y]
