# Copy to .github/workflows/startup.yml. Replace OWNER/startbench@main with the repository and
# commit of startbench that you use, and list your commands in pyproject.toml:
#
#   [tool.startbench]
#   commands = ["python -c 'import mytool'", "python -m mytool --version"]
#   gate = ["peak_rss_bytes=5%"]
name: Start-up

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    if: github.event_name != 'push'
    runs-on: ubuntu-26.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: OWNER/startbench@main

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-26.04
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        # The job with no scenarios records the commands of pyproject.toml.
        scenarios: ["", bare cli, asyncio]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: python
        uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: OWNER/startbench@main
        with:
          mode: record
          reference: python -c pass
          scenarios: ${{ matrix.scenarios }}
          options: ${{ matrix.scenarios && format('-p {0}', steps.python.outputs.python-path) || '' }}

  publish:
    needs: record
    # One failed job of the matrix should not hold back the others' results.
    if: github.event_name == 'push' && !cancelled()
    runs-on: ubuntu-26.04
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.site.outputs.url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: site
        uses: OWNER/startbench@main
        with:
          mode: publish
          title: Start-up of mytool
