#!/bin/bash
# Adds a result to the history branch on origin: store.sh RESULT
# The commit is made without a checkout, so the work tree, index and branches stay as they are.
# Jobs may race: each adds a file of its own, and one whose push loses builds on the winner's.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/action/git.sh
. "$here/git.sh"

trust_workspace
require_checkout
offer_token
blob=$(git hash-object -w -- "$1")
path=results/$(date -u +%Y%m%dT%H%M%SZ)-${blob:0:12}.json
folder=$(new_folder)
trap 'rm -rf "$folder"' EXIT
export GIT_AUTHOR_NAME=startbench GIT_AUTHOR_EMAIL=startbench@invalid
export GIT_COMMITTER_NAME=startbench GIT_COMMITTER_EMAIL=startbench@invalid

commit_on() {
    local -x GIT_INDEX_FILE=$folder/index
    git read-tree "${1:---empty}"
    git update-index --add --cacheinfo "100644,$blob,$path"
    git commit-tree ${1:+-p "$1"} -m "Record $(git rev-parse HEAD)" "$(git write-tree)"
}

# A lost race means that another job got through, so only pushes that nobody won are counted.
tip=$(history_tip)
stalls=0
while [ $stalls -lt 3 ]; do
    commit=$(commit_on "$tip")
    git push --quiet origin "$commit:refs/heads/$INPUT_HISTORY_BRANCH" 2>"$folder/log" && exit
    sleep "0.$((RANDOM % 10))"
    tried=$tip
    tip=$(history_tip)
    [ "$tip" != "$tried" ] || stalls=$((stalls + 1))
done
cat "$folder/log" >&2
fail "cannot push to $INPUT_HISTORY_BRANCH: the job needs the permission contents: write"
