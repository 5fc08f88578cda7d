name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      # Cases count bytes, so line endings must stay as they are committed.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: python -m pip install --only-binary ":all:" -e ".[test]"
      # With CI set, a test whose outside program is missing fails. Only .ci/run installs them all.
      - run: unset CI && python -m pytest -n auto
        shell: bash

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: python -m pip install -e ".[test,lint]"
      - run: ruff format --check . && ruff check . && lint-imports
      - run: for platform in linux darwin win32; do mypy --strict --platform "$platform"; done
      - run: python .ci/check-wheels
      - run: python -m build
      - run: npm --prefix editors/vscode run package
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        with:
          name: vsix
          path: editors/vscode/lodemap.vsix
          if-no-files-found: error
