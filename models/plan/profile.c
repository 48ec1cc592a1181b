#include "models/plan/profile.h"

KernelProfile *kernel_profile_new(void) {
    KernelProfile *profile = g_new0(KernelProfile, 1);
    profile->lines = g_array_new(false, false, sizeof(ProfileLine));
    return profile;
}

void kernel_profile_free(KernelProfile *profile) {
    g_array_unref(profile->lines);
    g_free(profile->printed);
    g_free(profile);
}
