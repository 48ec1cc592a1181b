# `make fuzz` runs libFuzzer on each reader, under the sanitizers: briefly and from a fixed seed,
# or for FUZZ_SECONDS each. `make fuzz FUZZERS=csv` runs one.

FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_FLAGS = -timeout=25 -max_len=4096 -artifact_prefix=$(abspath $(BUILD))/ -verbosity=0 \
	-print_final_stats=1 $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=$(RUNS))
RUNS := 5000
# Each of its inputs is planned, which takes far longer than to read one.
fuzz-experiment: RUNS := 1000
# A brief run would take less time than its optimisation.
FUZZ_LEVEL := $(if $(FUZZ_SECONDS),-O1,-O0)
.PHONY: fuzz

fuzz:
	@.ci/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) libclang-rt-dev
	@$(MAKE) $(JOBS) --output-sync CC=clang BUILD=$(BUILD)/fuzz$(FUZZ_LEVEL) $(FUZZERS:%=fuzz-%) \
		CFLAGS='$(FUZZ_LEVEL) -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

$(BUILD)/fuzzers/%: private LDFLAGS += -fsanitize=fuzzer -fuse-ld=lld
$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(CORE_OBJECTS)
	$(link)

# Large tensors are refused, as a small host would refuse them.
fuzz-%: $(BUILD)/fuzzers/%
	@tests/fuzz/seed.sh $* $(BUILD)/corpus/$*
	@cd $(BUILD)/corpus && G_DEBUG=fatal-warnings \
		ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64 \
		$(abspath $<) $(FUZZ_FLAGS) $* 2>$*.log || { tail -n 60 $*.log; false; }
	@echo "$*: $$(sed -n 's/.*executed_units: *//p' $(BUILD)/corpus/$*.log) inputs"
