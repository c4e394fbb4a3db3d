name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests install the first release from the history
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Run the tests and every check
        if: runner.os == 'Linux'
        run: |
          # Ubuntu denies namespaces to users other than root. The tests seal the clients off in them.
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run

      - name: Run the tests
        if: runner.os == 'macOS'
        run: |
          brew install git-crypt
          # With CI set a skipped test fails, and those that need namespaces are skipped here.
          env -u CI scripts/test
