# Space-time adaptive processing on 8 channels x 32 pulses x 512 gates, with a set of weights for
# each Doppler bin. A jammer and the ground hide two targets. The run is verified only if the
# adaptive beam detects exactly those, and the fixed beam nothing.
#
# Try:  --set stages.doppler.inputs.x.jammers=[]
machine: coolidge
deadline: 100 us
stages:
  - name: doppler
    kernel: fft
    problem: {axis: 1}
    inputs:
      x:
        signal: echoes
        channels: 8
        pulses: 32
        gates: 512
        samples: 1 # the pulses have been compressed
        noise: 1
        clutter: 3
        jammers: [{angle: -21, amplitude: 100}]
        targets:
          - {gate: 200, doppler: 10, angle: 0, amplitude: 1}
          - {gate: 400, doppler: 19, angle: 0, amplitude: 1}
  - {name: bins, kernel: permute, problem: {axes: [1, 0, 2]}, inputs: {x: {from: doppler}}}

  # The interference's covariance R = l l^H, from gates that hold no target.
  - {name: training, kernel: slice, problem: {length: 64}, inputs: {x: {from: bins}}}
  - name: covariance
    kernel: matmul
    problem: {op_b: adjoint}
    inputs: {a: {from: training}, b: {from: training}}
  - {name: factor, kernel: cholesky, inputs: {a: {from: covariance}}}

  # The weights w, from R w = s.
  - name: forward
    kernel: solve
    inputs: {a: {from: factor}, b: &steering {signal: steering, channels: 8, angle: 0}}
  - name: weights
    kernel: solve
    problem: {op_a: adjoint}
    inputs: {a: {from: factor}, b: {from: forward}}

  - {name: beam, kernel: matmul, problem: {op_a: adjoint}, inputs: {a: {from: weights}, b: {from: bins}}}
  - name: detect
    kernel: cfar
    problem: &detector {window: 16, guard: 2, pfa: 1e-8}
    inputs: {x: {from: beam, shape: [32, 512]}}
    outputs:
      detections: {expect: {signal: cells, shape: [32, 512], at: [[10, 200], [19, 400]]}}

  # For comparison: the same beam, not adapted.
  - {name: fixed_beam, kernel: matmul, problem: {op_a: adjoint}, inputs: {a: *steering, b: {from: bins}}}
  - name: fixed_detect
    kernel: cfar
    problem: *detector
    inputs: {x: {from: fixed_beam, shape: [32, 512]}}
    outputs:
      detections: {expect: {signal: cells, shape: [32, 512], at: []}}
