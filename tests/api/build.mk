# These tests are host programs, which reach the driver through the system's loader.

$(BUILD)/tests/api/%: private LDLIBS += -lOpenCL

# These link with libtilesim as any program would, and find it in the build folder.
LIBRARY_TESTS := $(addprefix $(BUILD)/tests/api/,test_jobs test_runtimes)
$(LIBRARY_TESTS): $(LIBRARY)
$(LIBRARY_TESTS): private LDLIBS += -Wl,-rpath,$(abspath $(BUILD))
$(BUILD)/tidy/tests/api/wayward.ok: TIDY_FLAGS += -Imodels/include
