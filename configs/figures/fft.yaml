# A radix-R FFT on R x R compute tiles. fft.py gives each radix its own powers.
machine: stream
kernel: fft
problem: {n: 64, batch: 64}
sweep:
  mapping.radix: [2, 4, 8]
  problem.n: [64, 4096]
