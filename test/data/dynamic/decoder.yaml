# One step of a decoder in miniature: it extends its cache, and reads all of it.
inputs:
  past: {type: f32, shape: [batch, 2, length, 4]}
  fresh: {type: f32, shape: [batch, 2, tokens, 4]}
nodes:
- {out: present, op: concat, in: [past, fresh], axis: 2}
- {out: total, op: reduce, in: [present], function: add, axes: [2]}
outputs: [present, total]
