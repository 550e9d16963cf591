# "make" builds @NAME@.so beside its manifest, and "make test" tests it.

# Where weir is installed. An SDK on PKG_CONFIG_PATH comes first, and the system's comes last.
WEIR_PREFIX ?= @PREFIX@
export PATH := $(WEIR_PREFIX)/bin:$(PATH)
sdk = $(or $(shell PKG_CONFIG_PATH='$(PKG_CONFIG_PATH):$(WEIR_PREFIX)/lib/pkgconfig' \
    pkg-config $(1) weir-sdk),$(error cannot find weir's SDK. Install it and pkg-config, or set WEIR_PREFIX))

CFLAGS ?= -O2 -g -Wall -Wextra

# With "-z defs", a library that LDLIBS lacks is an error here and not on some server. weir refuses
# a plugin that anyone may write to, whatever the umask.
@NAME@.so: $(wildcard *.c *.cpp *.h)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(call sdk,--cflags) -shared -Wl,-z,defs $(LDFLAGS) \
	    $(filter-out %.h,$^) $(call sdk,--libs) $(LDLIBS) $(if $(filter %.cpp,$^),-lstdc++) -o $@
	chmod o-w $@

test: @NAME@.so
	weir verify-plugin @NAME@.json
	$(RM) -r test/out
	mkdir test/out
	weir run --plugin-path . test/job.sql >test/out/printed
	cat test/out/* | diff test/expected -

clean:
	$(RM) -r @NAME@.so test/out

.PHONY: test clean
