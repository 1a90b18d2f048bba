# A sort cannot be fused, so its operand needs the arena.
inputs:
  x: {type: f32, shape: [rows, 64]}
nodes:
- {out: negated, op: neg, in: [x]}
- {out: order, op: sort, in: [negated], axis: 0, descending: 0}
outputs: [order]
