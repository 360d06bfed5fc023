# Runs the tests on each real system. The lints, and the tests that need other programs, are in .ci/run.
name: Test

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - name: Keep links and line endings as they are committed
        if: runner.os == 'Windows'
        run: |
          git config --global core.symlinks true
          git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install a Bash that has mapfile, for .ci/slow-tests
        if: runner.os == 'macOS'
        run: brew install bash
      - name: Install Rust
        id: rust
        run: |
          rustup toolchain install stable --profile minimal --component clippy --no-self-update
          rustup default stable

      - name: Quick suites
        run: cargo test --locked --no-fail-fast
      # These run after a failure above too, so that one run shows all that is wrong on a system.
      - name: Slow suites
        if: ${{ !cancelled() && steps.rust.outcome == 'success' && runner.os != 'Windows' }}
        run: .ci/slow-tests --no-fail-fast
      - name: The command's slow suite for Windows
        if: ${{ !cancelled() && steps.rust.outcome == 'success' && runner.os == 'Windows' }}
        run: cargo test --locked --test end_to_end
