#!/bin/bash
# Fetches the commit that the mode needs: the base for check, and the history's last for publish.
# It is a step of its own so that the step which runs the project's code is never given the token.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/action/git.sh
. "$here/git.sh"

trust_workspace
offer_token
commit=
case $INPUT_MODE in
check) commit=$("$here/base.sh") ;;
publish) commit=$(history_tip) ;;
esac
set_output commit "$commit"
