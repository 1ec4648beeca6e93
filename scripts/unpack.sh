#!/bin/sh
# Prints the path of a program from the first of some Debian packages that this release has:
# unpack.sh PROGRAM PACKAGE...
# Installing the package would start its service, so it is unpacked into build/tools/PROGRAM.
set -eu

name=$1
shift
prefix=$(cd "$(dirname "$0")/.." && pwd)/build/tools/$name
if command -v "$name"; then
    exit
fi
if [ -x "$prefix/$name" ]; then
    echo "$prefix/$name"
    exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# With lists of its own, apt needs no root and leaves the system's as they are.
mkdir -p lists/partial
own_apt() { apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" "$@" >&2; }
own_apt update
for package in "$@"; do
    if own_apt download "$package"; then
        dpkg-deb -x ./*.deb unpacked
        mkdir -p "$prefix"
        mv "unpacked/usr/bin/$name" "$prefix/$name"
        echo "$prefix/$name"
        exit
    fi
done
echo "cannot download any of the packages $*: put $name on PATH" >&2
exit 2
