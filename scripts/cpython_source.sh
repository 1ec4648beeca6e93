#!/bin/sh
# Prints the path of CPython's own tarball from a Debian source package: cpython_source.sh 3.11
# It is fetched into build/tools from where apt gets the system's packages.
set -eu

package=python$1
tarball=$(cd "$(dirname "$0")/.." && pwd)/build/tools/$package.tar
if [ ! -e "$tarball" ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    # With sources and lists of its own, apt needs no root and leaves the system's as they are.
    mkdir -p lists/partial none "$(dirname "$tarball")"
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' 'Component: main' | sort -u >all.list
    grep -E " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) " all.list >sources.list
    own_apt() {
        apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/none" \
            -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" "$@" >&2
    }
    if ! own_apt update || ! own_apt source --tar-only "$package"; then
        echo "cannot fetch the source package $package: put CPython's tarball at $tarball" >&2
        exit 2
    fi
    mv ./*.orig.tar.[gx]z "$tarball"
fi
echo "$tarball"
