# Copy to .github/workflows/startup.yml. Replace OWNER/startbench@main with the repository and
# commit of startbench that you use, and the commands with your own.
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
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        command:
          - python -c "import mytool"
          - python -m mytool --version
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: OWNER/startbench@main
        with:
          command: ${{ matrix.command }}
          max: 2%
          options: --gate peak_rss_bytes=5%

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - command: python -c "import mytool"
          - command: python -m mytool --version
          - scenarios: bare cli
          - scenarios: asyncio
    steps:
      - uses: actions/checkout@v5
      - id: python
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: OWNER/startbench@main
        with:
          mode: record
          command: ${{ matrix.command }}
          reference: python -c pass
          scenarios: ${{ matrix.scenarios }}
          options: ${{ matrix.scenarios && format('-p {0}', steps.python.outputs.python-path) || '' }}

  publish:
    needs: record
    # One failed job of the matrix should not hold back the others' results.
    if: github.event_name == 'push' && !cancelled()
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.site.outputs.url }}
    steps:
      - uses: actions/checkout@v5
      - id: site
        uses: OWNER/startbench@main
        with:
          mode: publish
          title: Start-up of mytool
