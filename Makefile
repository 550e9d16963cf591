# make            builds weir, its plugins and the SDK under build/, and installs nothing
# make install    copies them to PREFIX (/usr/local), below DESTDIR if that is given
# make uninstall  takes them away again
# make deb        makes Debian packages in build/deb/      } these first install
# make demo       runs the main job on an embedded broker  } what is missing,
# make test       runs every test                          } and say so
# make lint       checks format and style                  }
# make bench      measures CPU time per record             }
#
# BUILD=DIR builds elsewhere, SANITIZE=address,undefined adds sanitizers, WERROR=1 fails on warnings.
# LIBRDKAFKA=PREFIX builds against another librdkafka, such as the one of `make librdkafka`.

VERSION := 0.1.0
BUILD   ?= build
CFLAGS  ?= -O2 -g

# A variable may be named after its type, which only gcc would take for shadowing.
SHADOWS  := $(if $(findstring clang,$(CC)),-Wshadow,-Wshadow=local)
WARNINGS := -Wall -Wextra -Wpedantic $(SHADOWS) -Wconversion -Wformat=2 -Wstrict-prototypes \
            -Wno-missing-field-initializers -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
                   -fno-omit-frame-pointer)
LANGUAGE := -std=c11 -D_GNU_SOURCE -Isdk/include -Isdk/private
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden \
          -fstack-protector-strong -pthread $(SANITIZER_FLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(SANITIZER_FLAGS) $(CFLAGS) -Wl,--as-needed -Wl,-z,relro,-z,now $(LDFLAGS)

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all:

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/%.a:
	@mkdir -p $(@D)
	@$(RM) $@
	@$(AR) rcs $@ $^

FIRST_PARTS := mk/sdk.mk mk/host.mk mk/librdkafka.mk mk/plugins.mk
include $(FIRST_PARTS)
include $(filter-out $(FIRST_PARTS),$(sort $(wildcard mk/*.mk)))

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
