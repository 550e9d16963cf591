# `make install` and `make uninstall`; see docs/installing.md.

PREFIX ?= /usr/local

.PHONY: install uninstall

# They travel in the environment, so that no shell takes a space or a quote in them for syntax.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
	@mk/installer install $(BUILD)

uninstall:
	@mk/installer uninstall

# sudo drops LIBRDKAFKA from the environment. Without this, root would build the Kafka plugin again,
# against another library than the user chose.
ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(wildcard $(LIBRDKAFKA_CHOICE))),)
ifneq ($(strip $(file <$(LIBRDKAFKA_CHOICE))),$(strip $(LIBRDKAFKA_LIBS)))
$(error $(BUILD) was built with another LIBRDKAFKA. Give "make install" the same one, \
        or first run "make" with this one)
endif
endif
