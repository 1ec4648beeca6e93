# make install    into PREFIX (/usr/local), under DESTDIR if that is set
# make uninstall  removes the same files
# make deb        build/startbench_VERSION_ARCHITECTURE.deb
# make wheel      build/startbench-VERSION-py3-none-PLATFORM.whl

PREFIX ?= /usr/local
# Passed in the environment, where a path needs no quoting.
install uninstall: export ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall complete deb setup-deb wheel wheel-parts setup-wheel
install: all
	@scripts/packaging/install.sh install "$$ROOT"

uninstall:
	@scripts/packaging/install.sh uninstall "$$ROOT"

# A package goes to people who cannot add what it lacks.
complete: all
	@test -e build/startbench-js-licenses.txt || { echo "A package needs the dashboard's" \
		"libraries: install npm, from Node.js 26 or later, and let it fetch them" >&2; exit 2; }

setup-deb setup-wheel: setup-build
	@scripts/setup.sh $(@:setup-%=%)

deb: complete setup-deb
	@scripts/packaging/deb.sh

# An installer puts it into bin. The loader searches an RPATH before LD_LIBRARY_PATH, and for the
# libraries' own libraries too; a RUNPATH, the linker's default, does neither.
build/wheel/startbench: $(SOURCES:%.c=build/objects/%.o)
	@mkdir -p $(@D)
	@$(CC) -Wl,-rpath,'$$ORIGIN/../lib/startbench/libraries' $(LDFLAGS) -Wl,--disable-new-dtags \
		$^ $(LIBRARIES) -o $@

wheel-parts: complete build/wheel/startbench setup-wheel

wheel: wheel-parts
	@rm -f build/startbench-*.whl
	@$(PYTHON) -B -m scripts.packaging build
