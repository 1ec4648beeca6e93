#!/bin/sh
# Prints the bin folder of conda-forge packages that Debian lacks: tool.sh NAME PACKAGE...
# They are installed into build/tools/NAME the first time.
set -eu

prefix=$(cd "$(dirname "$0")/.." && pwd)/build/tools/$1
shift
if [ "$(cat "$prefix/packages" 2>/dev/null)" != "$*" ]; then
    manager=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "$* must come from conda-forge: install micromamba, mamba or conda" >&2
        exit 2
    }
    echo "installing $* from conda-forge" >&2
    rm -rf "$prefix"
    "$manager" create --yes --quiet --override-channels --channel conda-forge -p "$prefix" "$@" >&2
    echo "$*" >"$prefix/packages"
fi
echo "$prefix/bin"
