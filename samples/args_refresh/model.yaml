inputs: {x: {type: f32, shape: [1000]}}
nodes: [{out: y, domain: sample, op: Scale, in: [x], factor: 3}]
outputs: [y]
