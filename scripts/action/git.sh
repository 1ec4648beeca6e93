# shellcheck shell=bash
# How the action reaches the checkout and its origin. Settings go through the environment, so no
# configuration file changes.

# KEY VALUE: for this process and its children, after any that the job has set in the same way.
configure_git() {
    local index=${GIT_CONFIG_COUNT:-0}
    export "GIT_CONFIG_KEY_$index=$1" "GIT_CONFIG_VALUE_$index=$2" GIT_CONFIG_COUNT=$((index + 1))
}

# In a container job the workspace belongs to the runner's user, and git refuses it. The exception
# that actions/checkout makes for it ends with that step.
trust_workspace() {
    if [ ! -O . ] || [ ! -O .git ]; then
        configure_git safe.directory "$(pwd -P)"
    fi
}

require_checkout() {
    if ! git rev-parse --quiet --verify HEAD >/dev/null; then
        fail "found no commit here: run actions/checkout first. In a container, install git before \
it, or it downloads the files without their repository"
    fi
}

# Git asks a helper only when the server has asked for credentials, so any that the checkout kept
# come first. The empty helper drops the job's own, which git would tell to store the token.
offer_token() {
    [ -n "${INPUT_TOKEN:-}" ] || return 0
    local key=credential.${GITHUB_SERVER_URL:-https://github.com}.helper
    configure_git core.hooksPath /dev/null # a hook is the project's code, and would see the token
    configure_git "$key" ""
    # shellcheck disable=SC2016 # the helper expands it, which keeps it off every command line
    configure_git "$key" '!f() { echo username=x-access-token; echo "password=$INPUT_TOKEN"; }; f'
}

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

# Prints the commit of a branch, tag or hash on origin. A full clone must not become shallow.
fetch() {
    local depth=()
    if is_shallow; then
        depth=(--depth=1)
    fi
    git fetch --quiet --no-tags "${depth[@]}" -- origin "$1" && git rev-parse 'FETCH_HEAD^{commit}'
}

# Prints the last commit of the history, or nothing before the first result.
history_tip() {
    local ref=refs/heads/$INPUT_HISTORY_BRANCH status=0
    require_checkout
    git check-ref-format "$ref" || fail "history-branch: '$INPUT_HISTORY_BRANCH' is no branch name"
    git ls-remote --exit-code origin "$ref" >/dev/null || status=$?
    [ $status != 2 ] || return 0
    fetch "$ref" ||
        fail "cannot fetch $ref from origin: the token needs the permission contents: read"
}
