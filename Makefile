PREFIX ?= /usr/local
PYTHON := build/venv/bin/python
export FERRY := $(CURDIR)/build/bin/ferry

.NOTPARALLEL:
.PHONY: all native portable maven demo test unit lint format check-all bench install clean build-packages language-packages test-packages tools languages

# musl and ferry.jar come of Debian's packages for MIPS. All else works without them.
all: native
	@$(MAKE) --no-print-directory portable || echo "warning: musl and ferry.jar are not built" >&2

native: build/build.ninja
	@cmake --build build

portable: native build/musl.stamp
	@tools/portable/build.sh build

maven: portable
	@tools/build-maven.sh build

demo: build-packages native build/musl.stamp
	build/bin/ferry cc -O2 examples/hello/hello.c -o build/hello.jar
	java -jar build/hello.jar

# ONLY="ruff pytest" picks some of its steps.
test: tools maven
	@$(PYTHON) -m tools.check $(ONLY)

unit: tools native
	@$(PYTHON) -m tools.check unit

lint: tools build/build.ninja
	@$(PYTHON) -m tools.check lint

format: tools
	@$(PYTHON) -m tools.formatters

check-all: tools maven
	$(PYTHON) -m tests.suites $(ARGS)

bench: tools maven
	$(PYTHON) -m bench $(ARGS)

install: all
	@$(MAKE) --no-print-directory maven || echo "warning: the Maven repository is not built" >&2
	cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build

build/build.ninja:
	cmake --preset default

build-packages language-packages test-packages:
	@tools/install-packages.sh $(@:-packages=)

tools: test-packages build/venv/stamp build/java-tools/stamp languages

languages: language-packages build/pascal.stamp

build/pascal.stamp: tools/build-pascal.sh
	tree=$$(python3 -m tests.support.debian source fpc) && $< "$$tree" build/lib/ferry/pascal
	@touch $@

build/musl.stamp: tools/install-musl.sh
	tree=$$(python3 -m tests.support.debian mipsel musl-dev) && $< "$$tree" build/lib/ferry
	@touch $@

build/venv/stamp: tools/requirements.txt
	python3 -m venv build/venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

build/java-tools/stamp: tools/pom.xml
	mvn --batch-mode --quiet --file $< dependency:copy
	@touch $@
