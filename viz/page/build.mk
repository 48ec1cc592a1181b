# The style sheets are built into the page. Its test opens it in a browser.

TEST_PACKAGES += chromium
$(call objects_of,viz/page/page.c): $(wildcard viz/page/*.css)
