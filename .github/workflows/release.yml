# Attaches builds of `cargo probe` to the release of a version tag. Started by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # Each is built on its own kind of machine, because a cross-build embeds no compiled runtime.
        # The container has glibc 2.36, which is older than the runner's own.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: "rust:bookworm" }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: stable-${{ matrix.target }}
    steps:
      - name: Keep links and line endings as they are committed
        if: runner.os == 'Windows'
        run: |
          git config --global core.symlinks true
          git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          path: checkout
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      - name: Build and pack
        working-directory: checkout
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
        run: |
          cargo build --locked --release --package cargo-probe
          .ci/archive target/release ../archives "$TAG"
      - name: Use the archive without the checkout
        run: |
          mv checkout/.ci/samples/plain sample
          rm -rf checkout
          mkdir unpacked
          tar -xzf archives/* --strip-components=1 -C unpacked
          export PATH=$PWD/unpacked:$PATH
          cd sample
          # With this compiler, the command must need only the runtime that it embeds.
          cargo probe test --lcov 2>&1 | tee ../embedded.log
          grep -q '^DA:2,3' ../embedded.log
          if grep 'Preparing.*runtime' ../embedded.log; then exit 1; fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: archives/*
          if-no-files-found: error

  # The only job that can write. It runs no code of the project or of its dependencies.
  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach the archives and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          archives=(*)
          sha256sum "${archives[@]}" >SHA256SUMS
          if gh release view "$TAG" >/dev/null 2>&1; then
            gh release upload "$TAG" --clobber "${archives[@]}" SHA256SUMS
          else
            gh release create "$TAG" --verify-tag --generate-notes --prerelease="$IS_PRERELEASE" \
              "${archives[@]}" SHA256SUMS
          fi
