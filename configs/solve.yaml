# An adaptive beamformer's weights, w = R^-1 s: a factor of R and two solves with it, fused.
#
# Try:  --set fuse=none
machine: coolidge
stages:
  - {name: factor, kernel: cholesky, problem: {n: 16, batch: 80, complex: true}}
  - name: forward
    kernel: solve
    problem: {columns: 1}
    inputs: {a: {from: factor.l}}
  - name: back
    kernel: solve
    problem: {op_a: adjoint}
    inputs: {a: {from: factor.l}, b: {from: forward.x}}
