#!/bin/bash
# Gates the checkout against a base revision, measured in the same job.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

[[ $INPUT_UNDECIDED =~ ^(pass|fail)$ ]] ||
    fail "undecided takes pass or fail, not '$INPUT_UNDECIDED'"
# What is left out here, startbench takes from pyproject.toml.
arguments=() options=()
split_into options "$INPUT_OPTIONS"
[ -z "$INPUT_MAX" ] || arguments+=(--max "$INPUT_MAX")
[ -z "$STARTBENCH_FETCHED" ] || arguments+=(--base "$STARTBENCH_FETCHED")
arguments+=("${options[@]}")
[ -z "$INPUT_BUILD" ] || arguments+=(--build "$INPUT_BUILD")
[ -z "$INPUT_COMMAND" ] || arguments+=(-- "$INPUT_COMMAND")

result=$(new_folder)/result.json
status=0
startbench check -o "$result" "${arguments[@]}" || status=$?
report "$result"

case $status in
0) set_output verdict pass ;;
1)
    set_output verdict regression
    annotate error "start-up regressed, or loads a forbidden module: see the job summary"
    ;;
3)
    set_output verdict undecided
    advice="raise --budget in options"
    doubts=$(startbench show --json "$result" | run_python doubts.py "$result")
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
