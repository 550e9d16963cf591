# The SDK, laid out as it is installed. The host and every plugin link its library statically.
# sdk/private/ has helpers that bundled plugins share. They are not installed, so they may change.

SDK_LIBRARY := $(BUILD)/lib/libweir-sdk.a
SDK_POWERS  := $(BUILD)/generated/sdk/powers.c

# The compiler of programs that run during the build. Set it when cross-compiling.
CC_FOR_BUILD ?= $(CC)

$(SDK_LIBRARY): $(call objects_of,$(wildcard sdk/src/*.c) $(SDK_POWERS))
all: $(SDK_LIBRARY)

$(call objects_of,$(SDK_POWERS)): INCLUDES = -Isdk/src

$(SDK_POWERS): sdk/tools/write_powers.c sdk/src/powers.h
	@mkdir -p $(@D)
	@echo "  GEN   $@"
	@$(CC_FOR_BUILD) $(LANGUAGE) $(WARNINGS) $< -o $(@D)/write_powers
	@$(@D)/write_powers > $@

SDK_HEADERS   := $(patsubst sdk/%,$(BUILD)/%,$(shell find sdk/include -name '*.h'))
SDK_TEMPLATES := $(patsubst sdk/%,$(BUILD)/share/weir/%,$(shell find sdk/templates -type f))
SDK_PC        := $(BUILD)/lib/pkgconfig/weir-sdk.pc

all: $(SDK_HEADERS) $(SDK_TEMPLATES) $(SDK_PC)

$(SDK_HEADERS): $(BUILD)/%: sdk/%
	@install -D -m 644 $< $@

$(SDK_TEMPLATES): $(BUILD)/share/weir/%: sdk/%
	@install -D -m 644 $< $@

$(SDK_PC): sdk/weir-sdk.pc.in Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/; s/@SANITIZER@/$(if $(SANITIZE), -fsanitize=$(SANITIZE))/' $< >$@
