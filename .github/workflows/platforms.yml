# The platforms that .ci/run cannot reach. The C++ tests need a stock Recast, which these runners lack, so the hosts
# that link to an install stand in for them.
name: Platforms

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

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: MSVC, runner: windows-2022, generator: Visual Studio 17 2022}
          - {name: macOS on arm64, runner: macos-15, generator: Xcode}
    env:
      CMAKE_GENERATOR: ${{ matrix.generator }}
      CMAKE_PREFIX_PATH: ${{ github.workspace }}/build-install
      CARGO_INCREMENTAL: 0
    steps:
      - name: Keep line ends as they are, since tests compare files
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Install the oldest Rust that is supported
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --no-self-update
          rustup default "$version"

      - name: Test the library and the command, with Recast
        run: cargo test --locked --workspace --exclude underfoot-viewer --features recast --no-fail-fast

      - name: Build and install
        run: |
          cmake -S . -B build -DUNDERFOOT_TESTS=OFF
          cmake --build build --config Release
          cmake --install build --config Release --prefix "$CMAKE_PREFIX_PATH"
          echo "$CMAKE_PREFIX_PATH/bin" >>"$GITHUB_PATH"

      - name: Link a C host, shared and static, in both configurations
        run: |
          cmake -S cpp-tests/linking/host -B build-host
          for configuration in Debug Release; do
            cmake --build build-host --config "$configuration"
            "build-host/$configuration/shared_host"
            "build-host/$configuration/static_host"
          done

      - name: Run the C++ sample host
        run: |
          cmake -S examples -B build-sample
          cmake --build build-sample --config Release
          build-sample/Release/sample_host

      - name: Run the installed command
        run: |
          underfoot check examples/village.obj --picture village.png --glb village.glb
          underfoot bake examples/village.obj --store tiles
