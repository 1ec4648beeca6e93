#!/bin/sh
# Every static check, with warnings as errors. With --fix, it formats the code first.
set -eu
cd "$(dirname "$0")/.."

ruff=$(scripts/tool.sh ruff 'ruff=0.16')/ruff
c_files=$(find bench drivers tests -name '*.[ch]')
includes=$(pkg-config --cflags glib-2.0 jansson libseccomp | sed 's/-I/-isystem /g')
includes="$includes $(/usr/bin/python3-config --includes | sed 's/-I/-isystem /g')"

if [ "${1:-}" = --fix ]; then
    echo "$c_files" | xargs clang-format-22 -i
    "$ruff" check --quiet --fix-only .
    "$ruff" format --quiet .
fi
echo "$c_files" | xargs clang-format-22 --dry-run --Werror
"$ruff" format --quiet --check .
"$ruff" check --quiet .
find scripts .ci \( -name '*.sh' -o -name run \) -exec shellcheck {} +
/usr/bin/python3 -m mypy --no-error-summary scripts
# Scenarios are named after the modules that they import, so each is checked alone, by its text.
for scenario in scenarios/*.py; do
    /usr/bin/python3 -m mypy --no-error-summary -c "$(cat "$scenario")"
done
echo "$c_files" | grep '\.c$' | xargs -P "$(nproc)" -n 1 sh -c \
    "clang-tidy-22 --quiet \"\$@\" -- -std=gnu23 -D_GNU_SOURCE -fno-caret-diagnostics $includes" sh
echo "lint: clean"
