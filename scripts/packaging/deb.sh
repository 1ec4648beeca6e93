#!/bin/sh
# Packs what `make install` installs, from the top of a checkout that has been built.
set -eu
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/startbench
home=$root/usr/lib/startbench

scripts/packaging/install.sh install "$root/usr"
strip --strip-unneeded "$home/startbench" "$home/startbench-launcher" "$home"/startbench-*.so
gzip -9n "$root/usr/share/man/man1/startbench.1"
mkdir -p "$root/usr/share/doc/startbench"
cat LICENSE build/startbench-js-licenses.txt >"$root/usr/share/doc/startbench/copyright"

mkdir "$root/DEBIAN"
cp scripts/packaging/control "$work/debian/control"
version=$(build/startbench --version | cut -d ' ' -f 2)
# dpkg-gencontrol takes the version and the date from a changelog, and from nowhere else.
printf 'startbench (%s) unstable; urgency=low\n\n  * Built from source.\n\n -- %s  %s\n' \
    "$version" "$(sed -n 's/^Maintainer: //p' scripts/packaging/control)" "$(date -R)" \
    >"$work/debian/changelog"
(
    cd "$work"
    dpkg-shlibdeps "$home/startbench" "$home"/startbench-*.so
    dpkg-gencontrol -Pdebian/startbench
)
dpkg-deb --root-owner-group --build "$root" build
