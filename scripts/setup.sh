#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing: setup.sh GROUP...
# As root it installs them; at a terminal it asks before using sudo; otherwise it prints the command.
# With SETUP_INSTALLS=no it only ever prints the command.
#
# Debian starts and enables whatever service or timer a package brings, so none that is named here
# may bring one, itself or through what it depends on. unpack.sh gets a program out of such a one.
set -eu

missing=
need() { # PACKAGE, then a command that succeeds if it is there
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
program() { need "$1" command -v "${2:-$1}"; }
library() { need "$1" pkg-config --exists "$2"; }
file() { need "$1" test -e "$2"; }
module() { file "$1" "/usr/lib/python3/dist-packages/$2"; }
header() { need "$1" sh -c "echo '#include <$2>' | ${CC:-cc} -E -"; }
is_ubuntu() { grep -qs '^ID=ubuntu' /etc/os-release; }
check_compiler() {
    major=$(echo __GNUC__ | ${CC:-cc} -E -P - 2>/dev/null) || major=
    if ! [ "$major" -ge 16 ] 2>/dev/null; then
        echo "${CC:-cc} is not GCC 16 or later. Install it, or name it: make CC=gcc-16" >&2
        exit 2
    fi
}
can_fetch() {
    for tool in micromamba mamba conda uv; do
        if command -v $tool >/dev/null; then return 0; fi
    done
    return 1
}

for group in "$@"; do
    case $group in
    build)
        check_compiler
        program pkg-config
        header libc6-dev stdio.h
        header libpfm4-dev perfmon/pfmlib.h
        library libglib2.0-dev glib-2.0
        library libjansson-dev jansson
        library libseccomp-dev libseccomp
        ;;
    bench)
        program python3
        # With no way to fetch an interpreter, the system's own is measured, and needs its headers.
        can_fetch || file python3-dev /usr/bin/python3-config
        ;;
    crosscheck)
        program hyperfine
        ;;
    study)
        module python3-matplotlib matplotlib
        # Ubuntu packages perf by kernel; without it the study names what is missing.
        is_ubuntu || program linux-perf perf
        ;;
    deb)
        program dpkg-dev dpkg-shlibdeps
        program binutils strip
        ;;
    wheel)
        program binutils readelf
        program binutils strip
        ;;
    test)
        program dpkg-dev dpkg-shlibdeps
        program groff-base groff
        file locales /usr/share/i18n/locales/de_DE
        file python3-dev /usr/bin/python3-config
        module python3-pytest pytest
        module python3-hypothesis hypothesis
        module python3-jsonschema jsonschema
        module python3-yaml yaml
        # The whole browser would bring systemd and D-Bus, and Ubuntu's would bring snapd.
        if ! is_ubuntu && ! command -v chromium >/dev/null; then
            program chromium-headless-shell
        fi
        program cmark-gfm
        program git
        program patch
        program valgrind
        is_ubuntu || program linux-perf perf
        program hyperfine
        # Only root can make a bare system to test in, or has privileges to drop.
        if [ "$(id -u)" = 0 ]; then
            program mmdebstrap
            program mount
            program util-linux setpriv
        fi
        file time /usr/bin/time
        ;;
    lint)
        program clang-format-22
        program clang-tidy-22
        program shellcheck
        file python3-dev /usr/bin/python3-config
        module mypy mypy
        ;;
    *)
        echo "setup.sh: unknown group $group" >&2
        exit 2
        ;;
    esac
done
[ -n "$missing" ] || exit 0

# shellcheck disable=SC2086 # one word for each package
missing=$(printf '%s\n' $missing | sort -u | xargs)
install="apt-get update -qq && apt-get install -y -qq --no-install-recommends $missing"
if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: $missing" >&2
    exit 2
elif [ "${SETUP_INSTALLS:-}" = no ]; then
    : # on to the message
elif [ "$(id -u)" = 0 ]; then
    echo "installing $missing" >&2
    DEBIAN_FRONTEND=noninteractive sh -c "$install" >&2
    exit
elif [ -t 0 ] && command -v sudo >/dev/null; then
    printf 'Install %s with sudo? [y/N] ' "$missing" >&2
    read -r answer || answer=
    case $answer in [yY]*) exec sudo sh -c "$install" ;; esac
fi
printf 'Packages are missing. Run this, then try again:\n  sudo sh -c '\''%s'\''\n' "$install" >&2
exit 2
