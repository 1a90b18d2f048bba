inputs:
  x: {type: f32, shape: [n, 2]}
  words: {type: string, shape: [2]}
nodes:
- {out: rows, op: SequenceConstruct, in: [x, x]}
- {out: maybe, op: Optional, in: [x]}
- {out: twice, op: StringConcat, in: [words, words]}
outputs: [rows, maybe, twice]
