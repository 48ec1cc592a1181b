# DDR4-2400, 64 bits wide, in two ranks of 8 Gb x8 parts.
# The figures are those of DDR4_8Gb_x8_2400 in DRAMsim3 (umd-memsys/DRAMsim3, at 29817593).
clock_ns: 0.8333
ranks: 2
bank_groups: 4
banks_per_group: 4
row_bytes: 8192
address_order: row rank bank group column
tBURST: 4
CL: 17
CWL: 12
tRCD_read: 17
tRCD_write: 17
tRP: 17
tRAS: 39
tRTP: 9
tWR: 18
tCCD_S: 4
tCCD_L: 6
tRRD_S: 4
tRRD_L: 6
tFAW: 26
tWTR_S: 3
tWTR_L: 9
tRTRS: 1
tRFC: 420
tREFI: 9360
