# A cube of 8 channels, 32 pulses and 512 gates, with the pulses brought to the front.
machine: coolidge
kernel: permute
problem: {batch: 8, m: 32, n: 512, complex: true, axes: [1, 0, 2]}
