#!/bin/bash
# Gates the checkout against a base revision, measured in the same job.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

[ -n "$INPUT_COMMAND" ] || fail "check needs a command"
[[ $INPUT_UNDECIDED =~ ^(pass|fail)$ ]] ||
    fail "undecided takes pass or fail, not '$INPUT_UNDECIDED'"
base=$("$here/base.sh")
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
    advice="raise --budget in options"
    doubts=$(startbench show --json "$result" | python3 -I "$here/doubts.py" "$result")
    if [ -n "$doubts" ]; then
        annotate error "the gate was undecided, and $doubts: see the job summary, or $advice"
    else
        annotate warning "the gate was undecided within its budget: $advice"
        [ "$INPUT_UNDECIDED" = fail ] || status=0
    fi
    ;;
*)
    set_output verdict error
    fail "the check could not measure: see the log"
    ;;
esac
exit $status
