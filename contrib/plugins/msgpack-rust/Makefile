# "make" builds msgpack.so and puts it in OUT with its manifest. "make test" and "make lint" check it.

OUT ?= out

# Where weir is installed. An SDK on PKG_CONFIG_PATH comes first. Only the tests need either.
WEIR_PREFIX ?= /usr/local
export PATH := $(WEIR_PREFIX)/bin:$(PATH)
export PKG_CONFIG_PATH := $(PKG_CONFIG_PATH):$(WEIR_PREFIX)/lib/pkgconfig

CARGO_FLAGS = --quiet --locked --release --target-dir $(OUT)/target
RUN_JOB     = weir run --plugin-path $(OUT) -D folder=$(abspath $(OUT))/written

# Cargo knows what is due. weir refuses a plugin that anyone may write to, whatever the umask.
all:
	install -d -m 755 $(OUT)
	cargo build $(CARGO_FLAGS)
	install -m 755 $(OUT)/target/release/libweir_msgpack.so $(OUT)/msgpack.so
	install -m 644 msgpack.json $(OUT)

test: all
	cargo test $(CARGO_FLAGS)
	weir verify-plugin $(OUT)/msgpack.json
	$(RM) -r $(OUT)/written
	$(RUN_JOB) test/write.sql
	$(RUN_JOB) test/read.sql >$(OUT)/printed
	diff test/expected $(OUT)/printed

lint:
	cargo fmt --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings

clean:
	$(RM) -r $(OUT)

.PHONY: all test lint clean
