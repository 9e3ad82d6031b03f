# The platforms that .ci/run cannot reach. The C++ tests need a stock Recast, which these runners lack, so the hosts
# that link to an install stand in for them.
#
# This workflow has never been run.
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
          - {name: MSVC, runner: windows-2022, generator: Visual Studio 17 2022, triplet: x64-windows}
          - {name: macOS on arm64, runner: macos-15, generator: Xcode, triplet: arm64-osx}
          # For the hashes that the others must match.
          - {name: Linux, runner: ubuntu-24.04, generator: Ninja Multi-Config, triplet: x64-linux}
    env:
      CMAKE_GENERATOR: ${{ matrix.generator }}
      CMAKE_PREFIX_PATH: ${{ github.workspace }}/build-install
      CARGO_INCREMENTAL: 0
    steps:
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

      - name: Make the seeded run
        run: |
          cmake -S cpp-tests/same_bits -B build-same-bits
          cmake --build build-same-bits --config Release
          build-same-bits/Release/same_bits | tr -d '\r' >hashes.txt

      - uses: actions/upload-artifact@v4
        with:
          name: hashes-${{ matrix.triplet }}
          path: hashes.txt

      - name: Install the vcpkg port, and run a host
        env:
          CMAKE_PREFIX_PATH: ""
          TRIPLET: ${{ matrix.triplet }}
        run: |
          git clone --depth 1 https://github.com/microsoft/vcpkg "$RUNNER_TEMP/vcpkg"
          export VCPKG_ROOT=$RUNNER_TEMP/vcpkg
          "$VCPKG_ROOT/bootstrap-vcpkg.sh" -disableMetrics
          "$VCPKG_ROOT/vcpkg" install "underfoot:$TRIPLET" --overlay-ports=vcpkg
          cmake -S test_package -B build-vcpkg --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" -DVCPKG_TARGET_TRIPLET="$TRIPLET"
          cmake --build build-vcpkg --config Debug
          build-vcpkg/Debug/host

      - name: Make the Conan package, and run a host
        env:
          CMAKE_PREFIX_PATH: ""
        run: |
          unset CMAKE_GENERATOR
          pipx install conan
          conan profile detect
          conan create . --no-remote

  same-bits:
    name: The same bits on all three
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4

      - run: diff --from-file hashes-x64-linux/hashes.txt hashes-{x64-windows,arm64-osx}/hashes.txt

  cross:
    name: Link for ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: 32-bit Windows, runner: windows-2022, target: i686-pc-windows-msvc, options: -A Win32}
          - {name: clang-cl, runner: windows-2022, target: x86_64-pc-windows-msvc, options: -T ClangCL}
          - {name: clang++ on Windows, runner: windows-2022, target: x86_64-pc-windows-msvc,
             options: -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++}
          - {name: iOS, runner: macos-15, target: aarch64-apple-ios, options: -DCMAKE_SYSTEM_NAME=iOS -DCMAKE_OSX_ARCHITECTURES=arm64}
          - {name: Android, runner: ubuntu-24.04, target: aarch64-linux-android,
             options: '--toolchain "$ANDROID_NDK/build/cmake/android.toolchain.cmake" -DANDROID_ABI=arm64-v8a'}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Link a C host, shared and static, with the target that CMake chooses
        run: |
          rustup target add ${{ matrix.target }}
          cmake -S cpp-tests/linking/host -B build-host -DSOURCE_DIRECTORY="$GITHUB_WORKSPACE" ${{ matrix.options }}
          cmake --build build-host --config Release
