#!/bin/bash
# Prints the commit that the checkout is measured against, or refuses. A gate passes whenever the
# change is on both sides or on neither, so it must be in the checkout and not in the base.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

event=${GITHUB_EVENT_NAME:-}

# Prints a field of the event, such as merge_group.base_sha, or nothing if it has none.
event_field() { python3 -I "$here/event_field.py" "$1"; }

# From the commit's text, because a shallow clone hides them.
parents_of() { git cat-file commit "$1" | sed -n '/^$/q; s/^parent //p'; }

# COMMIT CHANGE: whether CHANGE is COMMIT, one of its parents, or an ancestor that was fetched.
holds() {
    if [[ $(parents_of "$1") == *"$2"* ]]; then
        return 0
    fi
    git merge-base --is-ancestor "$2" "$1" 2>/dev/null
}

# Prints the last commit of the change that the event is about, or nothing if it names none.
event_change() {
    case $event in
    pull_request*) event_field pull_request.head.sha ;;
    merge_group) event_field merge_group.head_sha ;;
    workflow_run) event_field workflow_run.head_sha ;;
    push) echo "${GITHUB_SHA:-}" ;;
    esac
}

# A pull request is checked out merged into its target, so the first parent is exactly the code
# without it.
pull_request_base() {
    local parents
    mapfile -t parents < <(parents_of HEAD)
    if [[ ${#parents[@]} != 2 || ${parents[1]} != "$change" ]]; then
        fail "the checkout is not the pull request's merge commit: set base"
    fi
    echo "${parents[0]}"
}

push_base() {
    local before
    before=$(event_field before)
    if [[ $before =~ ^0+$ ]]; then
        fail "the push made a new branch or tag, so nothing came before it: set base"
    fi
    echo "$before"
}

event_base() {
    case $event in
    pull_request*) pull_request_base ;;
    merge_group) event_field merge_group.base_sha ;;
    push) push_base ;;
    esac
}

resolve() {
    if git rev-parse --quiet --verify --end-of-options "$1^{commit}"; then
        return 0
    fi
    fetch "${1#origin/}"
}

refuse_the_wrong_checkout() {
    if [ "$event" = pull_request_target ]; then
        fail "pull_request_target checks out the target, not the change: run check on pull_request"
    fi
    if [ -n "$change" ] && ! holds HEAD "$change"; then
        fail "the checkout lacks $change, which this $event is about: check that commit out"
    fi
    # A comment's event names no commit, and its GITHUB_SHA is the default branch's.
    if [[ $event == issue_comment && $head == "${GITHUB_SHA:-}" ]]; then
        fail "issue_comment checks out the default branch: check out refs/pull/NUMBER/merge"
    fi
}

refuse_the_same_code() {
    local way_out="set base to a revision from before the change"
    if [ -n "$change" ] && holds "$base" "$change"; then
        fail "the base '$wanted' already holds the change, $change: $way_out"
    fi
    # The event's own base is right even if the change is empty.
    if [ -n "$INPUT_BASE" ] && git diff --quiet "$base" --; then
        fail "the base '$wanted' is the same code as the checkout: $way_out"
    fi
}

if ! head=$(git rev-parse --quiet --verify HEAD); then
    fail "found no commit here: run actions/checkout first"
fi
change=$(event_change)
refuse_the_wrong_checkout

wanted=${INPUT_BASE:-$(event_base)}
if [ -z "$wanted" ]; then
    fail "the event '$event' does not say what to measure against: set base"
fi
if ! base=$(resolve "$wanted"); then
    fail "the base '$wanted' is neither in the checkout nor on origin: set base to one that is"
fi
refuse_the_same_code
echo "$base"
