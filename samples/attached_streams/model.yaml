# Both nodes ask for the same two keys, so they share two attached streams.
inputs: {bytes: {type: u8, shape: [4]}}
nodes:
- {out: x, op: Cast, in: [bytes], to: f32}
- {out: spread, domain: sample, op: Spread, in: [x]}
- {out: scaled, op: Mul, in: [x, spread]}
- {out: y, domain: sample, op: Spread, in: [scaled]}
outputs: [y]
