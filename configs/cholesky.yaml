# A covariance matrix of 16 channels for each of 320 Doppler bins, each on one PE.
#
# Try:  --set problem.relaxed=true
#       --set problem.n=512 --set problem.batch=1
machine: coolidge
kernel: cholesky
problem: {n: 16, batch: 320, complex: true}
