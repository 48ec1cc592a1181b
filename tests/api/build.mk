# These tests are host programs, which reach the driver through the system's loader.

$(BUILD)/tests/api/%: private LDLIBS += -lOpenCL
# The leak checker crashes on some addresses of a loaded library's thread-local variables.
check-api/%: export ASAN_OPTIONS := intercept_tls_get_addr=0
