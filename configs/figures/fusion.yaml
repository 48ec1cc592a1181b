# Three blurs in a row on an HD frame, which is too large for the scratchpads.
machine: {base: coolidge, scratchpad: {bytes: 2 MiB}}
fuse: [[first, second, third]]
stages:
  - {name: first, kernel: blur, problem: {width: 1924, height: 1084}}
  - {name: second, kernel: blur, inputs: {image: {from: first}}}
  - {name: third, kernel: blur, inputs: {image: {from: second}}}
sweep:
  strip: [1920, 3840, 7680, 15360, 30720, 46080]
