# "make" builds ipnet.so and puts it in OUT with its manifest. "make test" and "make lint" check it.

OUT ?= out

# Where weir is installed. An SDK on PKG_CONFIG_PATH comes first, and the system's comes last.
WEIR_PREFIX ?= /usr/local
export PATH := $(WEIR_PREFIX)/bin:$(PATH)
export PKG_CONFIG_PATH := $(PKG_CONFIG_PATH):$(WEIR_PREFIX)/lib/pkgconfig

GO_FLAGS := -buildmode=c-shared -buildvcs=false

# Go knows what is due. weir refuses a plugin that anyone may write to, whatever the umask.
all:
	install -d -m 755 $(OUT)
	go build $(GO_FLAGS) -o $(OUT)/ipnet.so
	chmod o-w $(OUT)/ipnet.so
	install -m 644 ipnet.json $(OUT)

test: all
	weir verify-plugin $(OUT)/ipnet.json
	weir run --plugin-path $(OUT) test/job.sql >$(OUT)/printed
	diff test/expected $(OUT)/printed

lint:
	changes=$$(gofmt -d *.go) && test -z "$$changes" || { echo "$$changes"; exit 1; }
	go vet $(GO_FLAGS)

clean:
	$(RM) -r $(OUT)

.PHONY: all test lint clean
