# A cache that grows, an output whose size depends on data, and an index that may be out of range.
inputs:
  past: {type: f32, shape: [1, length, 2]}
  fresh: {type: f32, shape: [1, tokens, 2]}
  index: {type: i64, shape: []}
constants:
  flat: {type: i64, data: [-1]}
  zero: {type: f32, data: 0}
nodes:
- {out: present, op: Concat, in: [past, fresh], axis: 1}
- {out: all, op: Reshape, in: [present, flat]}
- {out: wanted, op: Greater, in: [all, zero]}
- {out: positive, op: Compress, in: [all, wanted]}
- {name: pick, out: picked, op: Gather, in: [positive, index]}
outputs: [present, positive, picked]
