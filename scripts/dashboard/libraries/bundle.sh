#!/bin/sh
# bundle.sh FOLDER: fetches the page's libraries with npm, and writes into FOLDER
# startbench-chart.js, startbench-flame.js and their licences, startbench-js-licenses.txt.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"

# After a failure, the files of other versions must not be taken for these.
rm -f startbench-chart.js startbench-flame.js startbench-js-licenses.txt
command -v npm >/dev/null || exit 1
mkdir -p libraries
cd libraries
cp "$here/package.json" "$here/package-lock.json" "$here/flame.js" .
npm ci --loglevel=error --no-audit --no-fund --ignore-scripts >/dev/null

# The page may load nothing, and has no source map beside it.
sed '/^\/\/# sourceMappingURL=/d' node_modules/chart.js/dist/chart.umd.min.js >startbench-chart.js
node_modules/.bin/esbuild flame.js --bundle --minify --global-name=Flame \
    --legal-comments=inline --log-level=warning --outfile=startbench-flame.js

npm ls --omit=dev --all --parseable --long >packages
sed -n 's,.*/node_modules/\([^:]*\):,\1 ,p' packages | while read -r folder release; do
    printf '==== %s ====\n\n' "$release"
    cat "node_modules/$folder"/LICENSE*
    echo
done >startbench-js-licenses.txt
mv startbench-* ..
