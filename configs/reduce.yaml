# The sum of 8 channels' maps of range and Doppler.
machine: coolidge
kernel: reduce
problem: {batch: 8, m: 64, n: 129, axis: 0, op: sum}
