# `make bench ONLY=word` times the rows whose names hold that word.

BENCH_PACKAGES += g++ libsystemc-dev python3-numpy time ocl-icd-opencl-dev
.PHONY: bench bench-programs
bench-programs: $(BUILD)/tilesim $(BUILD)/bench/systolic $(BUILD)/bench/native \
	$(BUILD)/bench/launches

bench:
	@.ci/install-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) $(JOBS) bench-programs
	@! git cat-file -e $(FIRST_RELEASE) 2>/dev/null || $(MAKE) $(JOBS) $(BUILD)/bench/first/build/tilesim
	@python3 tests/bench/bench.py $(BUILD) '$(ONLY)'

# A peer only where the history is there.
FIRST_RELEASE := 2919bd1
$(BUILD)/bench/first/build/tilesim:
	@mkdir -p $(BUILD)/bench/first
	git archive $(FIRST_RELEASE) | tar -x -C $(BUILD)/bench/first
	$(MAKE) -C $(BUILD)/bench/first BUILD=build build/tilesim

$(BUILD)/bench/systolic: tests/bench/systolic.cpp
	@mkdir -p $(@D)
	$(CXX) -O3 -march=native -o $@ $< -lsystemc

$(BUILD)/bench/native: tests/bench/native.c
	@mkdir -p $(@D)
	$(CC) -O3 -march=native -o $@ $<

$(BUILD)/bench/launches: tests/bench/launches.c
	@mkdir -p $(@D)
	$(CC) -O2 -o $@ $< -lOpenCL
