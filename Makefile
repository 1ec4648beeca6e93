# make            build/startbench
# make bench      measure; PYTHONS=, STRATEGIES=, SCENARIOS= and OPTIONS= pass through
# make test       every test
# make lint       formatters, linters and the type checker
# make crosscheck our clock against hyperfine's
# make selfbench  startbench's own speed and error rates; PARTS= picks some
# make study      measure 3.10 to 3.15 and write docs/study.md; STEPS=page only writes

MAKEFLAGS += --no-print-directory -j$(shell nproc)
.DELETE_ON_ERROR:

export CC
CFLAGS ?= -O2 -g
PYTHON ?= $(or $(wildcard /usr/bin/python3),python3)
WARNINGS = -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
COMPILE = $(CC) -std=gnu23 -D_GNU_SOURCE $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
# Asked for inside recipes, because setup may only just have installed the libraries.
INCLUDES = $$(pkg-config --cflags glib-2.0 jansson libseccomp | sed 's/-I/-isystem /g')
LIBRARIES = $$(pkg-config --libs glib-2.0 jansson libseccomp) -lpfm -lm
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES = $(filter-out bench/launcher/main.c,$(shell find bench -name '*.c'))
LIBRARY_SOURCES = $(filter-out bench/cli/%,$(SOURCES))
PROBE_SOURCES = $(wildcard drivers/probe/*.c) drivers/hooks.c
C_TESTS = $(patsubst tests/c/%.c,build/sanitized/%,$(wildcard tests/c/*.c))
FROM_NPM = startbench-chart.js startbench-flame.js startbench-js-licenses.txt
# startbench finds these beside its executable.
COMPANIONS = startbench-launcher startbench-probe.so startbench-overlay.so $(FROM_NPM) scripts
SETUPS = setup-bench setup-crosscheck setup-test setup-lint setup-study

.PHONY: all bench test lint crosscheck selfbench study clean setup-build $(SETUPS)
all: build/startbench $(COMPANIONS:%=build/%)

setup-build:
	@scripts/setup.sh build
$(SETUPS): setup-build
	@scripts/setup.sh $(@:setup-%=%)

build/objects/%.o: %.c | setup-build
	@mkdir -p $(@D)
	@echo "compiling $<" >&2
	@$(COMPILE) $(INCLUDES) -MMD -MP -c $< -o $@

build/sanitized/objects/%.o: %.c | setup-build
	@mkdir -p $(@D)
	@$(COMPILE) $(INCLUDES) $(SANITIZE) -O1 -MMD -MP -c $< -o $@

build/startbench: $(SOURCES:%.c=build/objects/%.o)
	@$(CC) $(LDFLAGS) $^ $(LIBRARIES) -o $@

build/startbench-launcher: build/objects/bench/launcher/main.o
	@$(CC) $(LDFLAGS) -static $^ -o $@

# Each mapping and each lazy symbol would be time that the probe adds to a start.
build/startbench-probe.so: $(PROBE_SOURCES) $(wildcard drivers/*.h drivers/probe/*.h) | setup-build
	@mkdir -p $(@D)
	@$(COMPILE) $(LDFLAGS) -shared -fPIC -fvisibility=hidden -ftls-model=initial-exec \
		-Wl,-z,now,-z,noseparate-code,-z,norelro $(PROBE_SOURCES) -o $@

build/startbench-overlay.so: $(wildcard drivers/overlay/*) | setup-build
	@mkdir -p $(@D)
	@$(COMPILE) $(LDFLAGS) -shared -fPIC -fvisibility=hidden $(filter %.c,$^) -o $@

# Only the dashboard needs these, so a host without npm can do everything else.
$(FROM_NPM:%=build/%) &: $(wildcard scripts/dashboard/libraries/*) | setup-build
	@mkdir -p build
	@scripts/dashboard/libraries/bundle.sh build || \
		echo "npm is missing or cannot fetch Chart.js: every verb will work but dashboard" >&2

build/scripts:
	@mkdir -p $(@D) && ln -sfn ../scripts $@

build/sanitized/test_%: build/sanitized/objects/tests/c/test_%.o \
		$(LIBRARY_SOURCES:%.c=build/sanitized/objects/%.o)
	@$(CC) $(SANITIZE) $^ $(LIBRARIES) -o $@

build/sanitized/startbench: $(SOURCES:%.c=build/sanitized/objects/%.o)
	@$(CC) $(SANITIZE) $^ $(LIBRARIES) -o $@
	@for file in $(COMPANIONS); do ln -sfn ../$$file $(@D)/$$file; done

bench: all setup-bench
	@build/startbench run $(PYTHONS:%=-p %) $(STRATEGIES:%=-s %) $(OPTIONS) $(SCENARIOS)

# One after the other, because apt takes a lock.
setup-crosscheck: setup-bench
crosscheck: all setup-crosscheck
	@$(PYTHON) -B -m scripts.crosscheck $(PYTHONS:%=-p %) $(STRATEGIES:%=-s %) $(or $(SCENARIOS),bare)

test: all setup-test build/sanitized/startbench $(C_TESTS)
	@$(PYTHON) -B -m pytest $(TESTS)

lint: setup-lint
	@scripts/lint.sh

clean:
	rm -rf build

selfbench: all setup-test
	@$(PYTHON) -B -m scripts.selfbench $(PARTS)

study: all setup-study
	@$(PYTHON) -B -m scripts.study $(STEPS)

include scripts/packaging/packaging.mk

.SECONDARY:
-include $(shell find build/objects build/sanitized/objects -name '*.d' 2>/dev/null)
