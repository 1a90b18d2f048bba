inputs: {bytes: {type: u8, shape: [rows, 4]}}
nodes:
- {out: x, op: Cast, in: [bytes], to: f32}
- {out: y, domain: sample, op: Smallest, in: [x], k: 2}
outputs: [y]
