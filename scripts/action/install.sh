#!/bin/bash
# Makes the installation that locate.sh named ready to run, and builds it if the cache had none.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
cd "$here/../.."

executable=$STARTBENCH_INSTALLATION/bin/startbench
declare -A package_of_library=(
    [libglib-2.0]=libglib2.0-0 [libjansson]=libjansson4 [libpfm]=libpfm4 [libseccomp]=libseccomp2
)

has() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        sudo -n "$@"
    fi
}

install_packages() {
    [ $# != 0 ] || return 0
    local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ! "${apt[@]}" update || ! "${apt[@]}" install -y --no-install-recommends "$@"; then
        fail "cannot install these Debian packages: $*. Install them in an earlier step"
    fi
}

install_what_runs_need() {
    local packages=() library unresolved
    has git || packages+=(git ca-certificates)
    has python3 || packages+=(python3)
    unresolved=$(ldd "$executable" 2>/dev/null | grep 'not found') || true
    for library in "${!package_of_library[@]}"; do
        if [[ $unresolved == *"$library.so"* ]]; then
            packages+=("${package_of_library[$library]}")
        fi
    done
    install_packages "${packages[@]}"
}

is_gcc_16_or_later() { [ "$(echo __GNUC__ | "$1" -E -P -)" -ge 16 ]; } 2>/dev/null

# setup.sh installs the libraries, but takes make and the compiler for granted.
install_what_builds_need() {
    local packages=()
    has make || packages+=(make)
    if [ "$INPUT_MODE" = publish ] && ! has npm; then
        packages+=(npm ca-certificates)
    fi
    if [ -z "${CC:-}" ] && ! is_gcc_16_or_later cc; then
        export CC=gcc-16
        has gcc-16 || packages+=(gcc-16)
    fi
    install_packages "${packages[@]}"
    # Without a terminal, setup.sh only says what is missing unless it is root. Where sudo is
    # refused too, make runs it again and shows that message.
    scripts/setup.sh build 2>/dev/null || as_root env "CC=${CC:-cc}" scripts/setup.sh build || true
}

install_what_runs_need
if "$executable" --version 2>/dev/null; then
    exit
fi
install_what_builds_need
make install DESTDIR= PREFIX="$STARTBENCH_INSTALLATION" || fail "the build failed: see the log"
# The build survives a failure of npm. A cache is never replaced, so it would keep the gap.
if ! has npm || compgen -G "$STARTBENCH_INSTALLATION/lib/startbench/*.js" >/dev/null; then
    set_output save true
fi
