# The weir program. Everything but main() is an archive, for the tests to link too.

WEIR          := $(BUILD)/bin/weir
HOST_LIBRARY  := $(BUILD)/obj/libweir-host.a
HOST_MAIN     := host/cli/main.c
HOST_INCLUDES := -Ihost -DWEIR_VERSION='"$(VERSION)"'
# Only a crash needs libgcc's unwinder, which as a shared library would add 0.3 MiB to every job.
HOST_LIBS     := -ljansson -lz -ldl -lm -static-libgcc

$(BUILD)/obj/host/%.o: INCLUDES = $(HOST_INCLUDES)
$(HOST_LIBRARY): $(call objects_of,$(filter-out $(HOST_MAIN),$(wildcard host/*/*.c)))

$(WEIR): $(call objects_of,$(HOST_MAIN)) $(HOST_LIBRARY) $(SDK_LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(LINK) $^ $(HOST_LIBS) -o $@

all: $(WEIR)
