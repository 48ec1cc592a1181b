# Many small complex QRs, as an adaptive beamformer has them: each PE factors whole matrices, while
# DMA gets its next one.
#
# Try:  --set problem.batch=4096
#       --set problem.batch=20
machine: coolidge
kernel: qr
problem: {batch: 320, m: 64, n: 16, complex: true}
