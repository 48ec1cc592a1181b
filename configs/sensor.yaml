# A receiver's converter writes 64 pulses of 1024 complex samples every 250 us. The chain works on
# the pulses as they land, so its latency counts from the last sample.
#
# Try:  --set fuse=none
#       --set stages.window.inputs.a.rate=30GB/s --set period=20us
machine: coolidge
frames: 8
period: 250 us
deadline: 10 us
stages:
  - name: window
    kernel: multiply
    problem: {n: 1024, batch: 64, complex: true}
    inputs: {a: {rate: 2.5 GB/s}}
  - {name: spectrum, kernel: fft, inputs: {x: {from: window.c}}}
  - {name: detect, kernel: cfar, inputs: {x: {from: spectrum.y}}}
