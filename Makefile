PREFIX ?= /usr/local
PYTHON := build/venv/bin/python
export FERRY := $(CURDIR)/build/bin/ferry

.NOTPARALLEL:
.PHONY: all demo test unit lint format check-all bench install clean build-packages language-packages test-packages tools languages

all: build/build.ninja
	@cmake --build build

demo: build-packages all
	build/bin/ferry cc -O2 examples/hello/hello.c -o build/hello.jar
	java -jar build/hello.jar

# ONLY="ruff pytest" picks some of its steps.
test: tools all
	@$(PYTHON) -m tools.check $(ONLY)

unit: tools all
	@$(PYTHON) -m tools.check unit

lint: tools build/build.ninja
	@$(PYTHON) -m tools.check lint

format: tools
	@$(PYTHON) -m tools.formatters

check-all: tools all
	$(PYTHON) -m tests.suites $(ARGS)

bench: tools all
	$(PYTHON) -m bench $(ARGS)

install: all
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
	tree=$$(python3 -m tests.support.debian fpc) && $< "$$tree" build/lib/ferry/pascal
	@touch $@

build/venv/stamp: tools/requirements.txt
	python3 -m venv build/venv
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

build/java-tools/stamp: tools/pom.xml
	mvn --batch-mode --quiet --file $< dependency:copy
	@touch $@
