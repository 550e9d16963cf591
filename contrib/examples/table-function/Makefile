# A plugin needs only the SDK. In weir's source, that is the one that "make" has left in build/.
SDK_FLAGS = $(shell PKG_CONFIG_PATH='$(PKG_CONFIG_PATH):../../../build/lib/pkgconfig' \
            pkg-config --cflags --libs weir-sdk)
CFLAGS   ?= -O2 -g -Wall -Wextra

access-log.so: access-log.c
	$(CC) -std=c11 -D_GNU_SOURCE $(CFLAGS) -shared $< $(SDK_FLAGS) -o $@

.PHONY: clean
clean:
	$(RM) access-log.so
