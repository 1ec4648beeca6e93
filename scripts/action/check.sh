#!/bin/bash
# Gates the checkout against a base revision, measured in the same job.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

# A pull request is checked out merged into its target, so the first parent is exactly the code
# without it. The parents are read from the commit's text, because a shallow clone hides them.
default_base() {
    local parents
    mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
    if [ -n "${GITHUB_BASE_REF:-}" ] &&
        [[ ${#parents[@]} != 2 || $(git rev-parse HEAD) != "${GITHUB_SHA:-}" ]]; then
        fail "the checkout is not the pull request's merge commit: set base"
    fi
    [ ${#parents[@]} != 0 ] || fail "found no parent commit: run actions/checkout first, or set base"
    echo "${parents[0]}"
}

resolve() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}" || fetch "${1#origin/}" ||
        fail "the base '$1' is neither in the checkout nor on origin"
}

[ -n "$INPUT_COMMAND" ] || fail "check needs a command"
[[ $INPUT_UNDECIDED =~ ^(pass|fail)$ ]] ||
    fail "undecided takes pass or fail, not '$INPUT_UNDECIDED'"
base=${INPUT_BASE:-$(default_base)}
base=$(resolve "$base")
options=()
split_into options "$INPUT_OPTIONS"
[ -z "$INPUT_BUILD" ] || options+=(--build "$INPUT_BUILD")

result=$(new_folder)/result.json
status=0
startbench check --max "$INPUT_MAX" --base "$base" -o "$result" "${options[@]}" \
    -- "$INPUT_COMMAND" || status=$?
report "$result"

case $status in
0) set_output verdict pass ;;
1)
    set_output verdict regression
    annotate error "start-up regressed: see the job summary"
    ;;
3)
    set_output verdict undecided
    annotate warning "the gate was undecided within its budget: raise --budget in options"
    [ "$INPUT_UNDECIDED" = fail ] || status=0
    ;;
*)
    set_output verdict error
    fail "the check could not measure: see the log"
    ;;
esac
exit $status
