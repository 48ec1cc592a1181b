BUILD_PACKAGES += libmetis-dev
LDLIBS += -lmetis

# The probe is compiled with each program that is profiled, so its source is built in.
SEPARATE += study/partition/probe/%
$(call objects_of,study/partition/profile.c): $(wildcard study/partition/probe/*)

PLOT_PACKAGES += clang llvm-dev
plot-programs: $(filter %/tilesim-llvm,$(INSTALLED_HELPERS))
