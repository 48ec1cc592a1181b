# Oclgrind is the reference for results, and the peer for speed.

TEST_PACKAGES += oclgrind
BENCH_PACKAGES += clang llvm-dev oclgrind
bench-programs: all
