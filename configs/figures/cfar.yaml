# A whole row to each of RAW's tiles, in and out by the four corners.
machine: raw
kernel: cfar
problem: {rows: 128}
sweep:
  problem.complex: [false, true]
  problem.n: [256, 512, 1024, 1536, 2048, 2560, 3072, 4096, 6144, 8192, 16384]
