machine: stream
kernel: solve
problem: {n: 32}
mapping: {r: 4}
sweep:
  problem.n: {from: 4, to: 32, times: 2}
