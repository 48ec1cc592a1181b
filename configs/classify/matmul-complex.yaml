machine: coolidge
kernel: matmul
problem: {n: 32, complex: true}
sweep:
  problem.n: {from: 4, to: 32, times: 2}
