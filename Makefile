# A thin front for CMake.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

# $(call build,FOLDER,OPTIONS)
build = scripts/build.sh $(1) $(JOBS) $(2)
ctest = ctest --output-on-failure --no-tests=error

.PHONY: all setup demo test soak compatibility bench lint format install uninstall package clean

all:
	@scripts/setup.sh --name build
	@$(call build,$(BUILD))

setup:
	@scripts/setup.sh build

demo:
	@scripts/setup.sh build demo
	@$(call build,$(BUILD))
	@scripts/demo.sh $(BUILD)

test:
	@scripts/setup.sh build demo test
	@$(call build,$(BUILD),-DGAUNTLET_TESTS=ON)
	@$(call build,$(BUILD)/sanitize,-DGAUNTLET_TESTS=ON -DGAUNTLET_SANITIZE=ON)
	$(ctest) --test-dir $(BUILD)/sanitize --parallel $(JOBS) -L tool -LE soak
	$(ctest) --test-dir $(BUILD) --parallel $(JOBS) -LE soak

soak:
	@scripts/setup.sh build demo test package soak
	@$(call build,$(BUILD),-DGAUNTLET_TESTS=ON)
	$(ctest) --test-dir $(BUILD) -L soak

compatibility:
	@scripts/setup.sh build compatibility
	@$(call build,$(BUILD))
	@tests/compatibility/run.py $(BUILD) $(ONLY)

bench:
	@scripts/setup.sh build demo bench
	@$(call build,$(BUILD))
	@bench/run.sh $(BUILD)

lint:
	@scripts/setup.sh build test lint
	@scripts/lint.sh $(BUILD)

format:
	@scripts/setup.sh lint
	@scripts/sources.sh | xargs clang-format -i
	@PATH=/usr/bin:$$PATH cargo fmt

install: all
	@scripts/install.sh $(BUILD) "$(PREFIX)"

uninstall:
	@scripts/uninstall.sh "$(PREFIX)"

package:
	@scripts/setup.sh build package
	@$(call build,$(BUILD))
	@scripts/package.sh $(BUILD)

clean:
	rm -rf $(BUILD)
