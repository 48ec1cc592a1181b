# The covariances R = A A^H of a radar's Doppler bins: 32 of them, each from 64 snapshots of 8
# channels.
#
# Try:  --set inputs.a=snapshots.npy --set inputs.b=snapshots.npy --set outputs.c=covariances.npy
#       --set problem.n=32 --set problem.k=32 --set problem.batch=4096
machine: coolidge
kernel: matmul
problem: {batch: 32, n: 8, k: 64, complex: true, op_b: adjoint}
