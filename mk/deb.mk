# `make deb` installs what is missing, builds, and packages that build; see docs/installing.md.

DEB_PACKAGES := $(BUILD_PACKAGES) dpkg-dev
DEB_OUTPUT   ?= $(BUILD)/deb

.PHONY: deb deb-files

deb:
	@mk/install-packages $(DEB_PACKAGES)
	@$(MAKE) --no-print-directory $(JOBS) deb-files

deb-files: export DEB_OUTPUT := $(DEB_OUTPUT)
deb-files: all
	@contrib/debian/build-packages $(BUILD) $(VERSION) "$$DEB_OUTPUT"
