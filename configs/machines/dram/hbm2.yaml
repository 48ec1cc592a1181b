# One channel of the eight in a stack of HBM2.
# The figures are those of HBM2_8Gb_x128 in DRAMsim3 (umd-memsys/DRAMsim3, at 29817593).
clock_ns: 1.0
ranks: 1
bank_groups: 4
banks_per_group: 4
row_bytes: 2048
address_order: row rank group bank column
tBURST: 2
CL: 14
CWL: 4
tRCD_read: 14
tRCD_write: 14
tRP: 14
tRAS: 34
tRTP: 5
tWR: 16
tCCD_S: 1
tCCD_L: 2
tRRD_S: 4
tRRD_L: 6
tFAW: 30
tWTR_S: 6
tWTR_L: 8
tRTRS: 2
tRFC: 260
tREFI: 3900
