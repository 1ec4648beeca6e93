#!/bin/bash
# Names the installation that this job needs: its key in the cache, and its folder.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
cd "$here/../.."

# By content, since the action's folder has no commit, and a ref such as main moves.
describe_sources() {
    find Makefile bench drivers scenarios scripts -name __pycache__ -prune -o -type f -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum
}

# The executable links the system's libraries, and a build without npm lacks the site's scripts.
describe_system() {
    uname -m
    grep -sE '^(ID|VERSION_ID)=' /etc/os-release || true
    getconf GNU_LIBC_VERSION
    if [ "$INPUT_MODE" = publish ] || command -v npm >/dev/null; then
        echo npm
    fi
}

digest=$({ describe_sources && describe_system; } | sha256sum)
key=startbench-${digest:0:32}
set_output key "$key"
set_output folder "$RUNNER_TEMP/$key"
# An earlier use of the action in this job leaves it there.
if [ -x "$RUNNER_TEMP/$key/bin/startbench" ]; then
    set_output present true
fi
