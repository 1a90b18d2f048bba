# The two inputs' widths have different names, so only a guard makes them agree.
inputs:
  top: {type: f32, shape: [1, wide]}
  bottom: {type: f32, shape: [1, broad]}
nodes:
- {out: both, name: join, op: Concat, in: [top, bottom], axis: 0}
outputs: [both]
