#!/bin/bash
# Measures the checkout against a fixed reference, and adds the result to the history.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

options=() scenarios=()
split_into options "$INPUT_OPTIONS"
split_into scenarios "$INPUT_SCENARIOS"
if [ -n "$INPUT_COMMAND" ] && [ ${#scenarios[@]} = 0 ]; then
    arguments=(compare "${options[@]}" -- "$INPUT_REFERENCE" "$INPUT_COMMAND")
elif [ -z "$INPUT_COMMAND" ] && [ ${#scenarios[@]} != 0 ]; then
    arguments=(run "${options[@]}" "${scenarios[@]}")
else
    fail "record needs either a command or scenarios"
fi

result=$(new_folder)/result.json
status=0
startbench "${arguments[0]}" -o "$result" "${arguments[@]:1}" || status=$?
report "$result"

if [[ ${GITHUB_EVENT_NAME:-} == pull_request* ]]; then
    annotate notice "a pull request's result is not added to the history"
elif [ -s "$result" ]; then
    # Also after a failure: the other arms are still good, and the failure is part of the history.
    "$here/store.sh" "$result"
fi
[ $status = 0 ] || fail "the measurement failed: see the log"
