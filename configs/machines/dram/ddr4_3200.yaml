# DDR4-3200, 64 bits wide, in two ranks of 8 Gb x8 parts.
# The figures are those of DDR4_8Gb_x8_3200 in DRAMsim3 (umd-memsys/DRAMsim3, at 29817593).
clock_ns: 0.625
ranks: 2
bank_groups: 4
banks_per_group: 4
row_bytes: 8192
address_order: row rank bank group column
tBURST: 4
CL: 22
CWL: 16
tRCD_read: 22
tRCD_write: 22
tRP: 22
tRAS: 52
tRTP: 12
tWR: 24
tCCD_S: 4
tCCD_L: 8
tRRD_S: 4
tRRD_L: 8
tFAW: 34
tWTR_S: 4
tWTR_L: 12
tRTRS: 1
tRFC: 560
tREFI: 12480
