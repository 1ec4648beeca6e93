#!/bin/sh
# bundle.sh FILE: fetches the flame graph's libraries with npm, and bundles them into FILE.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(dirname "$1")/flame

mkdir -p "$work"
cp "$here/package.json" "$here/package-lock.json" "$here/entry.js" "$work"
(cd "$work" && npm ci --silent --no-audit --no-fund --ignore-scripts) >&2
"$work/node_modules/.bin/esbuild" "$work/entry.js" --bundle --minify --global-name=Flame \
    --legal-comments=inline --log-level=warning --outfile="$1"
