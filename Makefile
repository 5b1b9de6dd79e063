PREFIX ?= /usr/local
export FERRY := $(CURDIR)/build/bin/ferry

.PHONY: all unit format install clean

all: build/build.ninja
	@cmake --build build

build/build.ninja:
	cmake --preset default

# The C unit tests alone.
unit: build/build.ninja
	@cmake --build build --target test-programs
	ctest --test-dir build --output-on-failure

format:
	git ls-files -co --exclude-standard '*.c' '*.h' | xargs clang-format -i

install: all
	cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build
