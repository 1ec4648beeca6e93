#!/bin/bash
# The action's entry. Inputs arrive as INPUT_* variables, and their defaults are in action.yml.
set -euo pipefail
# shellcheck source=scripts/action/common.sh
. "$(dirname "$0")/common.sh"

case $INPUT_MODE in
check | record | publish) exec "$here/$INPUT_MODE.sh" ;;
*) fail "mode takes check, record or publish, not '$INPUT_MODE'" ;;
esac
