# Doppler spectra of real int16 samples: 8 channels x 100 chirps x 64 samples, transformed along the
# chirps where they lie, with no corner turn. A Hann window lowers the side lobes.
#
# Try:  --set problem.real=false --set problem.shift=true
#       --set inputs.x=cube.npy --set inputs.window=hanning.npy --set outputs.y=y.npy
machine: coolidge
kernel: fft
problem: {axis: 1, real: true, type: int16}
inputs:
  x: {signal: beats, channels: 8, chirps: 100, samples: 64, counts: 1000}
  window: {signal: window, kind: hann, samples: 100}
