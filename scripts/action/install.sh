#!/bin/bash
# Builds startbench inside the action's own folder.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Without a terminal, setup.sh only says what is missing unless it is root.
scripts/setup.sh build 2>/dev/null || {
    if [ "$(id -u)" != 0 ] && sudo -n true 2>/dev/null; then
        sudo -n scripts/setup.sh build
    fi
}
make
