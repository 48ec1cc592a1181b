# The systolic complex QR on the ideal array. qr.py varies N / R.
machine: stream
kernel: qr
problem: {n: 16, complex: true}
mapping: {r: 4}
sweep:
  mapping.r: [4, 8, 16, 32]
  problem.n: {follow: mapping.r, times: 4}
