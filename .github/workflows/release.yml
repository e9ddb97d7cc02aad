name: Release

on:
  push:
    tags: ["v*"]
  # A run on main builds the files without releasing them, and fills the cache that tags read.
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # In Debian 12, so that the binary runs on older C libraries than the runner's.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { os: windows-2025 }
          - { os: macos-15 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install --yes --no-install-recommends libudev-dev python3-venv
      - run: rustup toolchain install 1.95 --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: scripts/release
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist/*

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" tickscope-*
        env:
          GH_TOKEN: ${{ github.token }}
