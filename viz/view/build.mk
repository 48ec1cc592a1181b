# The module tilesim-view.so, which is built if SDL2 and cairo are there.

VIEW_PACKAGES := libsdl2-dev libcairo2-dev fonts-dejavu-core
TEST_PACKAGES += $(VIEW_PACKAGES)
BENCH_PACKAGES += $(VIEW_PACKAGES)
SEPARATE += viz/view/module/%

VIEW_LIBRARIES ?= sdl2 cairo
ifeq ($(shell pkg-config --exists $(VIEW_LIBRARIES) && echo yes),yes)
VIEW_FLAGS := $(call library_flags,$(VIEW_LIBRARIES))
VIEW_LDLIBS := $(shell pkg-config --libs $(VIEW_LIBRARIES))
# The module has its own copies of the little that it shares with the program.
VIEW_SHARED := sim/error.c sim/text.c sim/data/file.c sim/engine/activity.c viz/recorder/history.c
module_objects_of = $(patsubst %.c,$(BUILD)/module/%.o,$(1))
VIEW_OBJECTS := $(call module_objects_of,$(filter viz/view/module/%.c,$(C_FILES)))

$(BUILD)/module/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(BASE_FLAGS) $(VIEW_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden \
		-MMD -MP -c -o $@ $<
-include $(patsubst %.o,%.d,$(VIEW_OBJECTS) $(call module_objects_of,$(VIEW_SHARED)))

$(BUILD)/tilesim-view.so: private LDLIBS += -shared -Wl,-z,defs $(VIEW_LDLIBS)
$(BUILD)/tilesim-view.so: $(VIEW_OBJECTS) $(call module_objects_of,$(VIEW_SHARED))
	$(link)

$(BUILD)/tidy/viz/view/module/%: TIDY_FLAGS += $(VIEW_FLAGS)

INSTALLED_HELPERS += $(BUILD)/tilesim-view.so
all test-programs: $(BUILD)/tilesim-view.so
endif
