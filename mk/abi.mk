# The guard on the ABI; see tests/abi/README.md.

.PHONY: check-abi test-abi

check-abi: all
	WEIR_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/abi $(PYTEST_FLAGS)

test-abi: test-deps
	@$(MAKE) --no-print-directory $(JOBS) check-abi

test: test-abi
