machine: coolidge
kernel: cholesky
problem: {n: 32}
mapping: {block: 1024} # whole matrices, so that no PE repeats another's work
sweep:
  problem.n: {from: 4, to: 32, times: 2}
