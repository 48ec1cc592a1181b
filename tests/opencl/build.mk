# Oclgrind is the reference for results, and the peer for speed.

TEST_PACKAGES += oclgrind
BENCH_PACKAGES += clang llvm-dev oclgrind
bench-programs: all

# Only tilesim can compile this one, since it supplies the headers.
$(BUILD)/tidy/tests/opencl/dialect_in_c.ok:
	@mkdir -p $(@D) && touch $@
