# Either input may be the 1 that repeats.
inputs:
  a: {type: f32, shape: [n]}
  b: {type: f32, shape: [m]}
nodes:
- {out: y, op: Add, in: [a, b]}
outputs: [y]
