# Each tests/host/*.c is one Check suite; `make test-host SUITES=scopes` runs just that one.
# pytest runs every test_*.py. Subfolders add their own goals in their rules.mk.
PACKAGES_test += check clang libclang-rt-dev gdb python3-pytest python3-prometheus-client
PACKAGES_test-all = $(PACKAGES_test)
PACKAGES_lint += check clang-format clang-tidy flake8 mypy lua-check shellcheck

ALL_SUITES := $(basename $(notdir $(wildcard tests/host/*.c)))
# No sanitizer runs under a cap on memory, and these suites start no threads to watch.
ONE_THREAD := allocations application arrays learning loading_cache loading_files out_of_memory plan policy \
    trial_rule
ALL_SUITES := $(filter-out $(if $(SANITIZE),limits) $(if $(findstring thread,$(SANITIZE)),$(ONE_THREAD)), \
    $(ALL_SUITES))
# The protocol suites need a checked build's checkpoints, and litmus needs code at full speed.
ALL_SUITES := $(filter-out $(if $(CHECKED),,protocol_%) $(if $(SANITIZE),litmus),$(ALL_SUITES))
# To stay short, `make test` leaves out these runs, and `make test-all` has them. Each of the suites
# still runs under AddressSanitizer.
SLOW_IN_RELEASE := out_of_memory
SLOW_UNDER_TSAN := classes config deployments errors frames instances loading_images loading_probe \
    rollback sdk statistics values worker_deaths
ifdef TENON_SHORT
ALL_SUITES := $(filter-out $(if $(SANITIZE),,$(SLOW_IN_RELEASE)) \
    $(if $(findstring thread,$(SANITIZE)),$(SLOW_UNDER_TSAN)),$(ALL_SUITES))
endif
SUITES ?= $(ALL_SUITES)
SUPPORT := $(call objects,$(wildcard tests/support/*.c))
TEST_CFLAGS := -Itests/support -Ihost -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(BUILD))"' \
    -DSANITIZER_FLAGS='"$(SANITIZER)"'

$(BUILD)/obj/tests/%.o: LOCAL_CFLAGS += $(TEST_CFLAGS) -Wno-gnu-zero-variadic-macro-arguments

$(BUILD)/tests/%: $(BUILD)/obj/tests/host/%.o $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -rdynamic $(filter %.o,$^) $(WITH_TENON) $(shell $(PKG_CONFIG) --libs check) -o $@

# This suite calls the planner itself, which the library hides.
$(BUILD)/tests/plan: $(LIBRARY_OBJECTS)
$(BUILD)/tests/plan: private WITH_TENON = $(LIBRARY_LIBS) -pthread

HOST_PRODUCTS = $(filter $(BUILD)/bin/% $(BUILD)/lib/% $(BUILD)/share/tenon/%,$(PRODUCTS))

# A cache that knows the bundled plugins and no others. Tests start from a copy, since examining
# those afresh would take most of the time of each.
FIRST_CACHE := $(BUILD)/first-cache
$(FIRST_CACHE)/tenon: $(HOST_PRODUCTS)
	rm -rf $(@D)
	umask 077 && scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	    touch "$$scratch/tenon.ini" && XDG_CACHE_HOME=$$scratch XDG_STATE_HOME=$$scratch \
	    $(COMMAND) --config "$$scratch/tenon.ini" plugins '*' >/dev/null && \
	    mkdir -p $@/kept && cp -p "$$scratch"/tenon/kept/*-index $@/kept

.PHONY: test test-all test-host test-sanitizers test-asan test-tsan test-python
run-suite-%: $(BUILD)/tests/% $(HOST_PRODUCTS) $(FIRST_CACHE)/tenon
	@$<

test-host: $(addprefix run-suite-,$(SUITES))

test-sanitizers: test-asan test-tsan

test-asan:
	@$(MAKE) SANITIZE=address,undefined test-host

# By default, each process that exits with a thread still running would sleep for a second.
test-tsan:
	@TSAN_OPTIONS="atexit_sleep_ms=0 $$TSAN_OPTIONS" $(MAKE) SANITIZE=thread test-host

test-python: $(PRODUCTS) $(FIRST_CACHE)/tenon
	TENON_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -p no:cacheprovider $(or $(TESTS),tests)

test:
	@$(MAKE) TENON_SHORT=1 test-all

# pytest runs make in this tree, so everything there is built first. pytest takes longest, on one
# processor, so it starts before the others.
test-all:
	@$(MAKE) all $(addprefix $(BUILD)/tests/,$(SUITES) storm) $(FIRST_CACHE)/tenon
	@$(MAKE) $(addprefix apart-,test-python test-sanitizers test-host test-isolated test-fuzz)

# make would start a goal with fewer prerequisites first, whatever their order.
apart-%:
	@$(MAKE) $*

include $(wildcard tests/*/rules.mk) tests/lint.mk
