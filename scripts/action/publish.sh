#!/bin/bash
# Makes the site from every result in the history.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

tip=$STARTBENCH_FETCHED
[ -n "$tip" ] || fail "origin has no branch $INPUT_HISTORY_BRANCH: record a result first"
folder=$(new_folder)
git -C "$(git rev-parse --show-toplevel)" archive "$tip" results | tar -x -C "$folder"

cd "$folder"
if ! startbench dashboard -o site --title "$INPUT_TITLE" results/*.json; then
    [ -s site/index.html ] || fail "the site could not be made: see the log"
    annotate warning "some results could not be read and were left out: see the log"
fi
set_output site "$folder/site"
# A run keeps the artifacts of its earlier attempts, and deploy-pages refuses a name that two have.
set_output artifact "${folder##*/}-attempt-${GITHUB_RUN_ATTEMPT:-1}"
