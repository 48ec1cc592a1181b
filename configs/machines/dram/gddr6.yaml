# GDDR6, 32 bits wide, with bank groups off.
# The figures are those of GDDR6_8Gb_x16 in DRAMsim3 (umd-memsys/DRAMsim3, at 29817593).
# Its tCCD_S sets the peak, which is below a real part's.
clock_ns: 0.66
ranks: 1
bank_groups: 1
banks_per_group: 16
row_bytes: 8192
address_order: row rank bank group column
tBURST: 1
CL: 24
CWL: 16
tRCD_read: 24
tRCD_write: 20
tRP: 24
tRAS: 54
tRTP: 5
tWR: 16
tCCD_S: 3
tCCD_L: 3
tRRD_S: 9
tRRD_L: 9
tFAW: 32
tWTR_S: 7
tWTR_L: 7
tRTRS: 1
tRFC: 126
tREFI: 11862
t32AW: 420
