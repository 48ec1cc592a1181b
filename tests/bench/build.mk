# `make bench ONLY=word` times the rows whose names hold that word.

BENCH_PACKAGES += g++ libsystemc-dev python3 time ocl-icd-opencl-dev
.PHONY: bench bench-programs
bench-programs: $(BUILD)/tilesim $(BUILD)/bench/systolic $(BUILD)/bench/native \
	$(BUILD)/bench/launches

bench:
	@.ci/install-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) $(JOBS) bench-programs
	@python3 tests/bench/bench.py $(BUILD) '$(ONLY)'

$(BUILD)/bench/systolic: tests/bench/systolic.cpp
	@mkdir -p $(@D)
	$(CXX) -O3 -march=native -o $@ $< -lsystemc

$(BUILD)/bench/native: tests/bench/native.c
	@mkdir -p $(@D)
	$(CC) -O3 -march=native -o $@ $<

$(BUILD)/bench/launches: tests/bench/launches.c
	@mkdir -p $(@D)
	$(CC) -O2 -o $@ $< -lOpenCL
