# Two channels, each on a line of 6 compute tiles with a memory tile at either end.
machine: stream
kernel: conv
problem: {channels: 2}
mapping: {r: 6}
sweep:
  problem.taps: [8, 16, 64, 256]
  problem.n: {from: 128, to: 16384, times: 2}
