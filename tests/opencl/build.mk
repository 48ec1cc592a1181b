# Oclgrind is the reference for results, and the peer for speed.

TEST_PACKAGES += oclgrind
BENCH_PACKAGES += clang llvm-dev oclgrind
bench-programs: all

# Only tilesim can compile these, since it supplies the headers.
$(addprefix $(BUILD)/tidy/tests/opencl/,dialect_in_c.ok native/costs.ok):
	@mkdir -p $(@D) && touch $@

$(BUILD)/tidy/tests/opencl/native/%: TIDY_FLAGS += -fopenmp -isystem frontends/opencl/library
