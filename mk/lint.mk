# Format and style. `make format` mends what the formatters can. FILES=... narrows either to some
# C or C++ files.

# The frozen copy of the ABI stays as it is, even where FILES names it.
FILES   ?= $(shell find sdk host plugins tests contrib -name '*.[ch]' -o -name '*.cc' 2>/dev/null)
override FILES := $(filter-out tests/abi/1/%,$(FILES))
TIDIED  := $(addprefix tidy/,$(filter %.c,$(FILES)))
TIDIED_CXX := $(addprefix tidy/,$(filter tests/bench/%.cc,$(FILES)))
# Python that is not a test is typed.
TYPED_PYTHON = tests/cases/run $(shell find contrib tests/bench mk docs -name '*.py' 2>/dev/null) \
               $(filter-out tests/chaos/test_%,$(wildcard tests/chaos/*.py)) \
               $(filter-out tests/abi/test_%,$(wildcard tests/abi/*.py))

# Steps for each function. clang's own 225000 would take longer than all the tests together.
ANALYZER_BUDGET ?= -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-c lint-python format $(TIDIED) $(TIDIED_CXX)

lint: lint-deps
	@$(MAKE) --no-print-directory $(JOBS) lint-c lint-python

lint-c: $(TIDIED) $(TIDIED_CXX)
	@clang-format-14 --dry-run --Werror $(FILES)

# The object comes first for the headers that it may need generated. A file sees the include paths
# of the area that its folder is named after.
area_of = $(if $(filter host/% tests/bench/% tests/fuzz/%,$(1)),host) $(notdir $(patsubst %/,%,$(dir $(1))))
$(TIDIED): tidy/%.c: $(BUILD)/obj/%.o
	@clang-tidy-14 --quiet $*.c -- $(LANGUAGE) $(ANALYZER_BUDGET) $(foreach area,$(call area_of,$*), \
	    $($(area)_INCLUDES) $(addprefix -I,$(filter %/$(area),$(PLUGIN_FOLDERS)))) 2>/dev/null

# The benchmark's peers. The analyzer would spend its time inside their libraries.
$(TIDIED_CXX): tidy/%: $(BENCH_GENERATED)/event.pb.h
	@clang-tidy-14 --quiet --checks='-clang-analyzer-*' --header-filter= $* -- $(BENCH_CXX_LANGUAGE) \
	    2>/dev/null

lint-python:
	@$(PYTHON) -m ruff check --quiet .
	@$(PYTHON) -m ruff format --quiet --diff .
	@$(PYTHON) -m mypy --no-error-summary $(TYPED_PYTHON)

format:
	clang-format-14 -i $(FILES)
