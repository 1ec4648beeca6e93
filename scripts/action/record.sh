#!/bin/bash
# Measures the checkout against a fixed reference, and says whether store.sh is to keep the result.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

# Sets arguments for the file's commands, with those of its keys that say how they are sampled.
compare_the_files_commands() {
    local -a file_commands file_budget file_timeout file_expect_exit file_input file_tty
    read_settings
    if [ ${#file_commands[@]} = 0 ]; then
        fail "record needs either a command or scenarios, or commands under [tool.startbench] in \
pyproject.toml"
    fi
    arguments=(compare)
    [ -z "${file_budget[*]}" ] || arguments+=(--budget "${file_budget[0]}")
    [ -z "${file_timeout[*]}" ] || arguments+=(--timeout "${file_timeout[0]}")
    [ -z "${file_expect_exit[*]}" ] || arguments+=(--expect-exit "${file_expect_exit[0]}")
    [ -z "${file_input[*]}" ] || arguments+=(--input "${file_input[0]}")
    [ -z "${file_tty[*]}" ] || arguments+=(--tty)
    arguments+=("${options[@]}" -- "$INPUT_REFERENCE" "${file_commands[@]}")
}

options=() scenarios=()
split_into options "$INPUT_OPTIONS"
split_into scenarios "$INPUT_SCENARIOS"
if [ -n "$INPUT_COMMAND" ] && [ ${#scenarios[@]} != 0 ]; then
    fail "record takes either a command or scenarios, not both"
elif [ -n "$INPUT_COMMAND" ]; then
    arguments=(compare "${options[@]}" -- "$INPUT_REFERENCE" "$INPUT_COMMAND")
elif [ ${#scenarios[@]} != 0 ]; then
    arguments=(run "${options[@]}" "${scenarios[@]}")
else
    compare_the_files_commands
fi

result=$(new_folder)/result.json
status=0
startbench "${arguments[0]}" -o "$result" "${arguments[@]:1}" || status=$?
report "$result"

if [[ ${GITHUB_EVENT_NAME:-} == pull_request* ]]; then
    annotate notice "a pull request's result is not added to the history"
elif [ -s "$result" ]; then
    # Also after a failure: the other arms are still good, and the failure is part of the history.
    set_output store true
fi
[ $status = 0 ] || fail "the measurement failed: see the log"
