# A multiply on 8 x 8 cores of Tenstorrent's Wormhole, as tt-metal maps it: see docs/validation.md.
#
# Try:  --timing-only --set problem.m=8192 --set problem.k=8192 --set problem.n=8192
#       --set problem.type=bfp8 --set machine.pe.matrix.passes=1
machine:
  base: wormhole
  start_cycles: 3000
  pe: {matrix: {passes: 2, operand_bytes_per_cycle: 60, overlap: 0.59}}
  dma: {issue_cycles: 56} # a request here also works out which bank its tile is in

  # Transfers take turns in whole packets, and not in the preset's small pieces. That changes the
  # times little, and the simulation takes less than half as long.
  noc: {buffer_flits: 514, piece_flits: 257}
  scratchpad: {piece_bytes: 16 KiB}

  fitted:
    start_cycles: &gemm the 40 times of tt-metal's report GEMM_FLOPS
    pe.matrix.operand_bytes_per_cycle: *gemm
    pe.matrix.overlap: *gemm
    dma.issue_cycles: *gemm

kernel: matmul
problem: {m: 512, k: 512, n: 512, type: bfloat16, sum_type: bfloat16}
mapping: {schedule: multicast, rows: 8, columns: 8}
inputs: {a: {memory: ddr}}
outputs: {c: {memory: ddr}}
