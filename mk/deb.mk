# `make deb` installs what is missing, builds, and packages that build; see docs/installing.md.

DEB_OUTPUT ?= $(BUILD)/deb

.PHONY: deb deb-deps deb-files

deb: deb-deps
	@$(MAKE) --no-print-directory $(JOBS) deb-files

deb-deps:
	@mk/install-packages $(BUILD_PACKAGES) dpkg-dev

deb-files: export DEB_OUTPUT := $(DEB_OUTPUT)
deb-files: all
	@contrib/debian/build-packages $(BUILD) $(VERSION) "$$DEB_OUTPUT"
