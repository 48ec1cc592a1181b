# DDR4-3200 in one rank, where successive bursts go to successive bank groups.
base: ddr4_3200
ranks: 1
address_order: row rank bank column group
