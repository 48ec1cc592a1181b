# The word-level systolic multiply on the ideal array. matmul.py starts each array at N = R.
machine: stream
kernel: matmul
problem: {n: 32}
mapping: {r: 4, block: 1}
sweep:
  mapping.r: [4, 8, 16, 32]
  problem.n: {from: 32, to: 256, times: 2}
