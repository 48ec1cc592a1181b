# The chain of radar.yaml on 16 channels x 128 pulses x 2048 gates. The cube is 32 MiB, more than all
# the scratchpads hold, so it goes through the fused stages a channel at a time.
#
# Try:  --set fuse=none
#       --set 'fuse=[[range, match, compress], [turn, doppler, detect]]'
machine: coolidge
deadline: 3 ms
stages:
  - name: pulse
    kernel: pad
    problem: {length: 2048}
    inputs: {x: {signal: chirp, samples: 128}}
  - {name: filter, kernel: fft, inputs: {x: {from: pulse.y}}}

  - name: range
    kernel: fft
    inputs:
      x:
        signal: echoes
        channels: 16
        pulses: 128
        gates: 2048
        samples: 128
        targets: [{gate: 700, doppler: 9, amplitude: 0.25}]
  - name: match
    kernel: multiply
    problem: {conjugate: true}
    inputs: {a: {from: range.y}, b: {from: filter.y}}
  - {name: compress, kernel: fft, problem: {inverse: true}, inputs: {x: {from: match.c}}}

  - {name: turn, kernel: transpose, inputs: {x: {from: compress.y}}}
  - {name: doppler, kernel: fft, inputs: {x: {from: turn.y}}}
  - {name: detect, kernel: cfar, problem: {window: 16, guard: 2, edges: wrap, mu: 40}, inputs: {x: {from: doppler.y}}}
