# The helper tilesim-llvm, which is built if LLVM is there. `make LLVM_CONFIG=...` chooses which.

LLVM_CONFIG ?= llvm-config
TEST_PACKAGES += clang llvm-dev
SEPARATE += study/compiler/llvm/% kernels/opencl/library/%

# Compiled kernels call back into the program that loads them.
override LDFLAGS += $(foreach name,ts_* opencl_* tilesim_exit,'-Wl,--export-dynamic-symbol=$(name)')
$(call objects_of,study/own/kernel.c): models/include/tilesim.h
$(call objects_of,study/opencl/program.c): $(addprefix kernels/opencl/library/,prelude.clh native.h)

GENERATED += $(BUILD)/generated/passes.h
$(BUILD)/generated/passes.h: FORCE
	@for file in $(sort $(wildcard study/compiler/llvm/passes/*.c)); do \
		echo "PASS($$(basename $$file .c))"; \
	done | $(update)

LLVM_PREFIX := $(shell $(LLVM_CONFIG) --prefix 2>/dev/null)
ifneq ($(wildcard $(LLVM_PREFIX)/include/llvm-c/Core.h),)
CLANG := $(LLVM_PREFIX)/bin/clang
LLVM_FLAGS := -isystem $(LLVM_PREFIX)/include -DCLANG_PATH='"$(CLANG)"' \
	-DGENERATED_PATH='"$(BUILD)/generated"'
LLVM_OBJECTS := $(call objects_of,$(filter study/compiler/llvm/%.c,$(C_FILES)))
$(LLVM_OBJECTS): private BASE_FLAGS += $(LLVM_FLAGS)
$(BUILD)/tidy/study/compiler/llvm/%: TIDY_FLAGS += $(LLVM_FLAGS)

$(BUILD)/tilesim-llvm: private LDLIBS += $(shell $(LLVM_CONFIG) --ldflags --libs)
$(BUILD)/tilesim-llvm: $(LLVM_OBJECTS) $(call objects_of,sim/error.c)
	$(link)

# OpenCL's built-ins and the inline part of its runtime go into the helper, as bitcode.
$(call objects_of,study/compiler/llvm/opencl/link.c): $(BUILD)/generated/opencl_library.bc \
	$(BUILD)/generated/opencl_inline.bc

$(BUILD)/generated/opencl_library.bc: $(wildcard kernels/opencl/library/*.cl) \
		kernels/opencl/library/instances.sh kernels/opencl/calls.h
	@mkdir -p $(@D)
	@echo "CL $@"
	@kernels/opencl/library/instances.sh >$(@D)/opencl_instances.cl
	@$(CLANG) -target spir64 -cl-std=CL1.2 -cl-no-stdinc -Xclang -finclude-default-header \
		-O2 -Xclang -disable-llvm-passes -fno-strict-aliasing -I. -I$(BUILD) \
		-emit-llvm -c kernels/opencl/library/library.cl -o $@

$(BUILD)/generated/opencl_inline.bc: kernels/opencl/library/inline.c kernels/opencl/abi.h \
		kernels/opencl/calls.h models/include/device.h
	@mkdir -p $(@D)
	@$(CLANG) -O2 -fPIC -fno-plt -I. -emit-llvm -c $< -o $@

# Test programs look for helpers where an installed program would.
$(BUILD)/tests/lib/tilesim/tilesim-llvm: $(BUILD)/tilesim-llvm
	@mkdir -p $(@D) && ln -sf ../../../tilesim-llvm $@

INSTALLED_HELPERS += $(BUILD)/tilesim-llvm
all: $(BUILD)/tilesim-llvm
test-programs: $(BUILD)/tests/lib/tilesim/tilesim-llvm
endif

# What tests compile stays in the build folder.
check-%: export XDG_CACHE_HOME := $(abspath $(BUILD)/cache)

# The examples are linted with what tilesim gives them.
$(BUILD)/tidy/configs/examples/%: TIDY_FLAGS += -Imodels/include -include kernels/opencl/library/native.h
