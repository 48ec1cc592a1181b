# One DRAM channel, with no latency but the device's, as it was measured with DRAMsim3. Nothing here
# is fitted.
#
# Try:  --set machine.ddr.device=ddr4_3200_spread
#       --set inputs.program=requests.csv --set problem.outstanding=16
machine:
  name: dram
  clock_mhz: 20 GHz # only so that a cycle is small beside any device's clock
  clusters: 1
  ddr: {device: ddr4_3200, channels: 1, bytes: 16 GiB, latency_cycles: 0}
  # A packet network has these, though requests do not touch them.
  noc: {switching: packet}
  scratchpad: {banks: 1}
  dma: {threads: 1}
kernel: requests
problem: {outstanding: 64}
