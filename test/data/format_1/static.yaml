# y = relu(x w + bias), where each row of w is 1, 2, 3. There is enough work to share among threads.
inputs:
  x: {type: f32, shape: [4096, 16]}
constants:
  ones: {type: f32, shape: [16, 1], data: 1}
  steps: {type: f32, data: [[1, 2, 3]]}
  bias: {type: f32, data: [-32, 0.5, 1]}
nodes:
- {out: w, op: Mul, in: [ones, steps]}
- {out: product, op: MatMul, in: [x, w]}
- {out: sum, op: Add, in: [product, bias]}
- {out: y, op: Relu, in: [sum]}
outputs: [y]
