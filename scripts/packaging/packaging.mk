# make install    into PREFIX (/usr/local), under DESTDIR if that is set
# make uninstall  removes the same files
# make deb        build/startbench_VERSION_ARCHITECTURE.deb

PREFIX ?= /usr/local
# Passed in the environment, where a path needs no quoting.
install uninstall: export ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall deb setup-deb
install: all
	@scripts/packaging/install.sh install "$$ROOT"

uninstall:
	@scripts/packaging/install.sh uninstall "$$ROOT"

setup-deb: setup-build
	@scripts/setup.sh deb

deb: all setup-deb
	@scripts/packaging/deb.sh
