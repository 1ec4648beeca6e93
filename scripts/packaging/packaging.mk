# make install    into PREFIX (/usr/local), under DESTDIR if that is set
# make uninstall  removes the same files
# make deb        build/startbench_VERSION_ARCHITECTURE.deb

PREFIX ?= /usr/local
# Passed in the environment, where a path needs no quoting.
install uninstall: export ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall deb setup-deb complete
install: all
	@scripts/packaging/install.sh install "$$ROOT"

uninstall:
	@scripts/packaging/install.sh uninstall "$$ROOT"

# A package goes to people who cannot add what it lacks.
complete: all
	@test -e build/startbench-js-licenses.txt || { echo "A package needs the dashboard's" \
		"libraries: install npm, from Node.js 26 or later, and let it fetch them" >&2; exit 2; }

setup-deb: setup-build
	@scripts/setup.sh deb

deb: complete setup-deb
	@scripts/packaging/deb.sh
