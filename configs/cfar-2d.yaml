# Two-dimensional CFAR on a range-Doppler map of powers, with a threshold from a false-alarm rate.
# The Doppler axis (the rows) wraps round, and the range axis does not. The generated map holds
# noise, and one target in each row.
#
# Try:  --set outputs.list=hits.csv
#       --set problem.method=os
machine: coolidge
kernel: cfar
problem:
  {rows: 64, n: 512, power: true, pfa: 1e-6,
   window: 8, guard: 2, window_rows: 4, guard_rows: 1, edges_rows: wrap}
