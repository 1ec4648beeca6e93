#!/bin/bash
# Prints the commit that the checkout is measured against, or refuses. A gate passes whenever the
# change is on both sides or on neither, so it must be in the checkout and not in the base.
# A check that only forbids modules needs none.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/action/git.sh
. "$here/git.sh"

event=${GITHUB_EVENT_NAME:-}

# Prints a field of the event, such as merge_group.base_sha, or nothing if it has none.
event_field() { run_python event_field.py "$1"; }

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
    if [[ ${#parents[@]} == 2 && ${parents[1]} == "$change" ]]; then
        echo "${parents[0]}"
    fi
}

push_base() {
    local before
    before=$(event_field before)
    if [[ ! $before =~ ^0+$ ]]; then
        echo "$before"
    fi
}

# Prints nothing if the event has none.
event_base() {
    case $event in
    pull_request*) pull_request_base ;;
    merge_group) event_field merge_group.base_sha ;;
    push) push_base ;;
    esac
}

why_the_event_has_no_base() {
    case $event in
    pull_request*) echo "the checkout is not the pull request's merge commit" ;;
    push) echo "the push made a new branch or tag, so nothing came before it" ;;
    *) echo "the event '$event' does not say what to measure against" ;;
    esac
}

commit_of() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

# Origin knows names and hashes. The steps back of one such as main~2 need its history here.
resolve() {
    local name=${1%%[~^]*} start
    local steps=${1#"$name"}
    if commit_of "$1"; then
        return 0
    fi
    start=$(commit_of "$name" || fetch "${name#origin/}") || return
    if [ -n "$steps" ] && is_shallow; then
        git fetch --quiet --no-tags --unshallow origin "$start" || return
    fi
    commit_of "$start$steps"
}

forbids() { [[ ${#file_forbid[@]} != 0 || $INPUT_OPTIONS == *--forbid* ]]; }

# Whether the job or the file asks for what takes a base: a limit, a gate or a build.
asks_for_base() {
    [[ ${max:-none} != none || $INPUT_OPTIONS =~ --(max|gate|build) ]] ||
        [ -n "$INPUT_BUILD${file_build[*]}${file_gate[*]}" ]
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
    if [ -z "$of_event" ] && git diff --quiet "$base" --; then
        fail "the base '$wanted' is the same code as the checkout: $way_out"
    fi
}

require_checkout
declare -a file_base file_build file_commands file_forbid file_gate file_max
read_settings
if [[ -z $INPUT_COMMAND && ${#file_commands[@]} == 0 ]]; then
    fail "check needs a command: set command, or commands under [tool.startbench] in pyproject.toml"
fi
head=$(git rev-parse HEAD)
change=$(event_change)
refuse_the_wrong_checkout

max=${INPUT_MAX:-${file_max[*]}}
max=${max,,}
if [ "$max" = none ] && ! asks_for_base; then
    # startbench would still use the file's base, which a shallow clone lacks. Only the new side is
    # judged, so any will do.
    [ -z "${file_base[*]}" ] || echo "$head"
    exit
fi
of_event=
if [ -z "$INPUT_BASE" ]; then
    of_event=$(event_base)
fi
wanted=${INPUT_BASE:-${of_event:-${file_base[*]}}}
if [ -z "$wanted" ]; then
    if asks_for_base || ! forbids; then
        fail "$(why_the_event_has_no_base): set base"
    fi
    annotate notice "$(why_the_event_has_no_base): only the forbidden modules are checked"
    exit
fi
if ! base=$(resolve "$wanted"); then
    fail "the base '$wanted' is neither in the checkout nor on origin: set base to one that is"
fi
refuse_the_same_code
echo "$base"
