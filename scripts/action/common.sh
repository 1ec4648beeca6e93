# shellcheck shell=bash
# What the action's scripts share.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

startbench() { "$here/../../build/startbench" "$@"; }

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

# Hands a result to later steps and to the job summary. A measurement may have failed to leave one.
report() {
    [ -s "$1" ] || return 0
    set_output result "$1"
    startbench export --format markdown "$1" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
}

# Prints the commit of a branch, tag or hash on origin. A full clone must not become shallow.
fetch() {
    local depth=()
    [ "$(git rev-parse --is-shallow-repository)" = false ] || depth=(--depth=1)
    git fetch --quiet --no-tags "${depth[@]}" -- origin "$1" && git rev-parse 'FETCH_HEAD^{commit}'
}

# Prints the last commit of the history, or nothing before the first result.
history_tip() {
    local ref=refs/heads/$INPUT_HISTORY_BRANCH status=0
    git check-ref-format "$ref" || fail "history-branch: '$INPUT_HISTORY_BRANCH' is no branch name"
    git ls-remote --exit-code origin "$ref" >/dev/null || status=$?
    [ $status != 2 ] || return 0
    fetch "$ref" || fail "cannot fetch $ref from origin: run actions/checkout first"
}
