# LPDDR4-2400, one rank of 32 bits.
# The figures are those of LPDDR4_8Gb_x16_2400 in DRAMsim3 (umd-memsys/DRAMsim3, at 29817593).
# It has the two bank groups of that configuration, which real LPDDR4 lacks.
clock_ns: 0.8333
ranks: 1
bank_groups: 2
banks_per_group: 4
row_bytes: 4096
address_order: row rank bank group column
tBURST: 8
CL: 17
CWL: 14
tRCD_read: 15
tRCD_write: 15
tRP: 15
tRAS: 32
tRTP: 12
tWR: 30
tCCD_S: 4
tCCD_L: 6
tRRD_S: 8
tRRD_L: 8
tFAW: 32
tWTR_S: 8
tWTR_L: 16
tRTRS: 1
tRFC: 392
tREFI: 8660
