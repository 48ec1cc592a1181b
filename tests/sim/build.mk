TEST_PACKAGES += python3-numpy python3-pil python3-h5py
