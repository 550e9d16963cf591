# Installs what is missing, for the targets that promise to. Plain `make` never comes here.

DEPS     := .deps
VENV     := $(DEPS)/venv
PYTHON   := $(VENV)/bin/python
PROMTOOL := $(DEPS)/bin/promtool
POSTGRES := $(DEPS)/postgresql-15
# For a make that is called without -j.
JOBS      = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

BUILD_PACKAGES := gcc libc6-dev libjansson-dev zlib1g-dev librdkafka-dev libprotobuf-c-dev \
                  libprotobuf-dev protobuf-c-compiler protobuf-compiler libpcre2-dev tzdata \
                  libutf8proc-dev libsnappy-dev libzstd-dev libssl-dev libcurl4-openssl-dev \
                  liblz4-dev libdeflate-dev libexpat1-dev libmicrohttpd-dev libpq-dev pkgconf
# What the unpacked PostgreSQL links, besides what the other packages bring.
POSTGRES_NEEDS := libicu72 libxml2 libldap-2.5-0 libgssapi-krb5-2 libpam0g libreadline8
TEST_PACKAGES  := $(BUILD_PACKAGES) $(POSTGRES_NEEDS) \
                  g++ libcmocka-dev python3 python3-venv ca-certificates \
                  default-jdk-headless maven groff-base procps systemd git dpkg-dev abigail-tools
LINT_PACKAGES  := $(BUILD_PACKAGES) libcmocka-dev python3 python3-venv ca-certificates \
                  clang-format-14 clang-tidy-14 libavro-dev g++ libsimdjson-dev

FUZZ_PACKAGES  := $(BUILD_PACKAGES) clang-14 libclang-rt-14-dev

.PHONY: fuzz-deps build-deps test-deps lint-deps all-packages server-jars

build-deps:
	@mk/install-packages $(BUILD_PACKAGES)

fuzz-deps:
	@mk/install-packages $(FUZZ_PACKAGES)

test-deps:
	@mk/install-packages $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory $(VENV)/ready $(PROMTOOL) $(POSTGRES)

lint-deps:
	@mk/install-packages $(LINT_PACKAGES)
	@$(MAKE) --no-print-directory $(VENV)/ready

all-packages:
	@mk/install-packages $(sort $(TEST_PACKAGES) $(LINT_PACKAGES) $(FUZZ_PACKAGES))

# The tests would fetch these themselves, when they first need a server.
server-jars: $(VENV)/ready
	@PYTHONPATH=tests/e2e $(PYTHON) -c 'import kafka_broker; kafka_broker.fetch_jars()'
	@PYTHONPATH=tests/e2e $(PYTHON) -c 'import hive_metastore; hive_metastore.fetch_hive_jars()'

$(VENV)/ready: tests/requirements.txt
	@echo "Installing the Python test tools into $(VENV)"
	@python3 -m venv $(VENV)
	@$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(PROMTOOL):
	@mk/install-promtool $@

$(POSTGRES):
	@mk/install-postgres $@
