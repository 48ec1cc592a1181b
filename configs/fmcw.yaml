# An automotive FMCW radar: 8 antennas x 64 chirps x 256 samples of int16, to a list of detections.
# The run is verified only if the list has exactly the cells of the three planted targets.
#
# Try:  --set stages.detect.outputs.list.file=targets.csv
#       --set stages.detect.problem.method=os
machine: coolidge
deadline: 60 us
fuse: [[range, doppler]] # each antenna on its own; the angle FFT needs them all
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
          - {range: 20, doppler: 5, angle: 0, amplitude: 0.3}
          - {range: 57, doppler: -12, angle: 30, amplitude: 0.3}
          - {range: 101, doppler: -32, angle: -30, amplitude: 0.3}
      window: {signal: window, kind: hann, samples: 256}
  - name: doppler
    kernel: fft
    problem: {type: int16, axis: 1, shift: true, exponent: 2}
    inputs: {x: {from: range}, window: {signal: window, kind: hann, samples: 64}}
  - name: angle
    kernel: fft
    problem: {type: int16, axis: 0, shift: true, exponent: 2}
    inputs: {x: {from: doppler}}

  # Over each beam's map of Doppler against range. Only the Doppler axis is a circle.
  - name: detect
    kernel: cfar
    problem:
      type: int16
      output_type: uint8
      window: 6
      guard: 2
      window_rows: 4
      guard_rows: 2
      edges_rows: wrap
      pfa: 1e-9
    inputs: {x: {from: angle}}
    outputs:
      list:
        # Beam, Doppler bin and range bin. The windows spread each target over 3 x 3 cells.
        expect:
          [[2, 0, 100], [2, 0, 101], [2, 0, 102],
           [2, 1, 100], [2, 1, 101], [2, 1, 102],
           [2, 63, 100], [2, 63, 101], [2, 63, 102],
           [4, 36, 19], [4, 36, 20], [4, 36, 21],
           [4, 37, 19], [4, 37, 20], [4, 37, 21],
           [4, 38, 19], [4, 38, 20], [4, 38, 21],
           [6, 19, 56], [6, 19, 57], [6, 19, 58],
           [6, 20, 56], [6, 20, 57], [6, 20, 58],
           [6, 21, 56], [6, 21, 57], [6, 21, 58]]
