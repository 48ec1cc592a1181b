# These tests are host programs, which reach the driver through the system's loader.

$(BUILD)/tests/api/%: private LDLIBS += -lOpenCL
