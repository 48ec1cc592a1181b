# An automotive FMCW radar: 8 antennas x 64 chirps x 256 samples of int16, to a list of detections.
# The run is verified only if the list has exactly the cells of the three planted targets.
#
# Try:  --set stages.detect.outputs.list.file=targets.csv
#       --set stages.detect.problem.method=os
machine: coolidge
deadline: 250 us
stages:
  - name: range
    kernel: fft
    problem: {type: int16, real: true, exponent: 4}
    inputs:
      x:
        signal: beats
        channels: 8
        chirps: 64
        samples: 256
        counts: 256
        noise: 1
        targets:
          - {range: 20, doppler: 5, angle: 0, amplitude: 0.25}
          - {range: 57, doppler: -12, angle: 30, amplitude: 0.25}
          - {range: 101, doppler: -32, angle: -30, amplitude: 0.25}
      window: {signal: window, kind: hann, samples: 256}
  - name: doppler
    kernel: fft
    problem: {type: int16, axis: 1, shift: true, exponent: 3}
    inputs: {x: {from: range}}
  - name: angle
    kernel: fft
    problem: {type: int16, axis: 0, shift: true, exponent: 2}
    inputs: {x: {from: doppler}}
  - name: detect
    kernel: cfar
    problem: {type: int16, window: 6, guard: 2, window_rows: 4, guard_rows: 1, edges_rows: wrap, pfa: 1e-8}
    inputs: {x: {from: angle}}
    outputs:
      detections:
        expect:
          signal: cells
          shape: [8, 64, 129]
          at: [[2, 0, 100], [2, 0, 101], [2, 0, 102],
                   [4, 37, 19], [4, 37, 20], [4, 37, 21],
                   [6, 20, 56], [6, 20, 57], [6, 20, 58]]
