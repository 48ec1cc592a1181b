# The helper tilesim-llvm, which is built if LLVM is there. `make LLVM_CONFIG=...` chooses which.

LLVM_CONFIG ?= llvm-config
TEST_PACKAGES += clang llvm-dev
SEPARATE += study/compiler/llvm/%

GENERATED += $(BUILD)/generated/passes.h
$(BUILD)/generated/passes.h: FORCE
	@for file in $(sort $(wildcard study/compiler/llvm/passes/*.c)); do \
		echo "PASS($$(basename $$file .c))"; \
	done | $(update)

LLVM_PREFIX := $(shell $(LLVM_CONFIG) --prefix 2>/dev/null)
ifneq ($(wildcard $(LLVM_PREFIX)/include/llvm-c/Core.h),)
CLANG := $(LLVM_PREFIX)/bin/clang
LLVM_FLAGS := -isystem $(LLVM_PREFIX)/include -DCLANG_PATH='"$(CLANG)"'
LLVM_OBJECTS := $(call objects_of,$(filter study/compiler/llvm/%.c,$(C_FILES)))
$(LLVM_OBJECTS): private BASE_FLAGS += $(LLVM_FLAGS)
$(BUILD)/tidy/study/compiler/llvm/%: TIDY_FLAGS += $(LLVM_FLAGS)

$(BUILD)/tilesim-llvm: private LDLIBS += $(shell $(LLVM_CONFIG) --ldflags --libs)
$(BUILD)/tilesim-llvm: $(LLVM_OBJECTS) $(call objects_of,sim/error.c)
	$(link)

# Test programs look for helpers where an installed program would.
$(BUILD)/tests/lib/tilesim/tilesim-llvm: $(BUILD)/tilesim-llvm
	@mkdir -p $(@D) && ln -sf ../../../tilesim-llvm $@

INSTALLED_HELPERS += $(BUILD)/tilesim-llvm
all: $(BUILD)/tilesim-llvm
test-programs: $(BUILD)/tests/lib/tilesim/tilesim-llvm
endif

# What tests compile stays in the build folder.
check-%: export XDG_CACHE_HOME := $(abspath $(BUILD)/cache)
