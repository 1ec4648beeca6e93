#!/bin/bash
# The step that runs startbench. Inputs arrive as INPUT_* variables, with action.yml's defaults.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/action/git.sh
. "$here/git.sh"

trust_workspace
case $INPUT_MODE in
check | record | publish) exec "$here/$INPUT_MODE.sh" ;;
*) fail "mode takes check, record or publish, not '$INPUT_MODE'" ;;
esac
