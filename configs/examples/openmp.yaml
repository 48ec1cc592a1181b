# OpenMP in native mode: each cluster finds the strongest echo in its share of the pulses.
machine: coolidge
kernel: openmp.cl
problem:
  link: [openmp.c]
  link_options: -fopenmp
  args:
    pulses: 160
    samples: 256
    taps: 16
    echoes: {shape: [160, 256], fill: random, low: -1, high: 1}
    chirp: {shape: [16], fill: random, low: -1, high: 1}
outputs: {power: {shape: [160, 256]}, peaks: {shape: [5]}}
