# libtilesim, and the helper tilesim-job that it starts.

SEPARATE += api/library/% api/job/%
# The number changes only if a program that was linked with an earlier release could break.
LIBRARY_NAME := libtilesim.so.1
LIBRARY := $(BUILD)/$(LIBRARY_NAME)
LIBRARY_SOURCES := $(filter api/library/%.c,$(C_FILES)) api/job/parcel.c

# Only kernels call some of the core, so the linker would not take it all from the archive.
WHOLE_CORE := -Wl,--whole-archive $(BUILD)/core.a -Wl,--no-whole-archive
define link_with_whole_core
@echo "LD $@"
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(WHOLE_CORE) $(LDLIBS)
endef

$(LIBRARY): private LDLIBS += -shared -Wl,-soname,$(LIBRARY_NAME) \
	-Wl,--version-script=api/library/exports.map -Wl,-Bsymbolic,-z,nodelete \
	$(if $(SANITIZE),,-Wl,-z,defs)
$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES)) $(BUILD)/core.a api/library/exports.map
	$(link_with_whole_core)
	@ln -sf $(LIBRARY_NAME) $(BUILD)/libtilesim.so

$(BUILD)/tilesim-job: $(call objects_of,$(filter api/job/%.c,$(C_FILES))) $(BUILD)/core.a
	$(link_with_whole_core)

INSTALLED_HELPERS += $(BUILD)/tilesim-job
all test-programs: $(LIBRARY) $(BUILD)/tilesim-job
