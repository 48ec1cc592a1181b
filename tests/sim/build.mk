TEST_PACKAGES += python3-numpy python3-pil
