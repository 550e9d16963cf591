# `make check-foreign` builds, lints and tests the plugins in Rust and Go under contrib/plugins/.
# No other target needs their toolchains.

FOREIGN_PLUGINS := $(notdir $(wildcard contrib/plugins/*-rust contrib/plugins/*-go))
FOREIGN_OUTPUT  := $(abspath $(BUILD))/foreign

# The -web packages are Debian 12's current Rust. Its plain ones are too old for the crate rmp.
RUST_PACKAGES := cargo-web rust-web-clippy rustfmt-web ca-certificates
GO_PACKAGES   := golang-go

# rustup and Go's own archive install where only a login shell's PATH looks.
FOREIGN_ENVIRONMENT := PATH="$$PATH:$$HOME/.cargo/bin:/usr/local/go/bin" \
                       GOCACHE=$(FOREIGN_OUTPUT)/go-cache \
                       WEIR_PREFIX=$(abspath $(BUILD)) WEIR_BUILD=$(abspath $(BUILD))

.PHONY: check-foreign foreign-deps $(FOREIGN_PLUGINS:%=check-%)

check-foreign: $(FOREIGN_PLUGINS:%=check-%) $(BUILD)/tests/plugins/unruly.so $(VENV)/ready
	$(FOREIGN_ENVIRONMENT) PYTHONPATH=tests/e2e $(PYTHON) -m pytest tests/foreign $(PYTEST_FLAGS)

foreign-deps:
	@export $(FOREIGN_ENVIRONMENT); \
	mk/install-packages pkgconf $$(command -v cargo >/dev/null || echo $(RUST_PACKAGES)) \
	    $$(command -v go >/dev/null || echo $(GO_PACKAGES))

$(FOREIGN_PLUGINS:%=check-%): check-%: all foreign-deps
	@$(FOREIGN_ENVIRONMENT) $(MAKE) -C contrib/plugins/$* OUT=$(FOREIGN_OUTPUT)/$* test lint
