name: check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      MAKEFLAGS: -j4
      VERBOSE: 1 # print the logs of failed tests
    steps:
      - uses: actions/checkout@v4
      - run: ./bootstrap --install-deps && ./configure && make check
