# shellcheck shell=bash
# What the action's scripts share.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

startbench() { "$STARTBENCH_INSTALLATION/bin/startbench" "$@"; }

# SCRIPT ARGUMENT...: on the Python that startbench's own scripts get. The one on PATH is the
# project's, and may be too old to read TOML.
run_python() {
    local python=/usr/bin/python3
    [ -x $python ] || python=python3
    "${STARTBENCH_PYTHON:-$python}" -I -B "$here/$1" "${@:2}"
}

# KIND TEXT. Escaped, since a newline in TEXT would start another workflow command.
annotate() {
    local text=${2//%/%25}
    text=${text//$'\r'/%0D}
    echo "::$1 title=startbench::${text//$'\n'/%0A}" >&2
}

fail() {
    annotate error "$1"
    exit 2
}

set_output() { echo "$1=$2" >>"${GITHUB_OUTPUT:-/dev/null}"; }

# Outside the checkout, whose files are what is measured.
new_folder() { mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/startbench-XXXXXX"; }

# ARRAY TEXT: splits at white space, and expands nothing.
split_into() { read -r -d '' -a "$1" <<<"$2" || true; }

# Sets the arrays file_commands, file_base and so on, which settings.py lists.
read_settings() {
    local answer
    answer=$(run_python settings.py) || fail "${answer:-cannot read pyproject.toml: see the log}"
    eval "$answer"
}

# Hands a result to later steps and to the job summary. A measurement may have failed to leave one.
report() {
    [ -s "$1" ] || return 0
    set_output result "$1"
    startbench export --format markdown "$1" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
}
