#!/bin/sh
# install.sh install|uninstall ROOT, from the top of a checkout that has been built.
# startbench finds its parts beside its real executable, so all of them go into one folder.
set -eu
umask 022

home=$2/lib/startbench
link=$2/bin/startbench
manual=$2/share/man/man1/startbench.1
completion=$2/share/bash-completion/completions/startbench

# Also before installing: a file left by an older version would be taken for a part of this one.
rm -rf -- "$home" "$link" "$manual" "$completion"
[ "$1" = install ] || exit 0

install -D -t "$home" build/startbench build/startbench-launcher
install -m 644 -t "$home" build/startbench-probe.so build/startbench-overlay.so LICENSE
if [ -e build/startbench-js-licenses.txt ]; then
    install -m 644 -t "$home" build/startbench-*.js build/startbench-js-licenses.txt
fi
find scripts/__init__.py scripts/prepare scripts/advise scripts/config scripts/dashboard drivers scenarios \
    \( -name __pycache__ -o -path scripts/dashboard/libraries \) -prune -o -type f -print |
    while read -r file; do install -D -m 644 "$file" "$home/$file"; done
mkdir -p -- "${link%/*}" "${manual%/*}" "${completion%/*}"
ln -s ../lib/startbench/startbench "$link"
build/startbench --man-page >"$manual"
build/startbench --bash-completion >"$completion"
