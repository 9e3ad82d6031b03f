# Package managers.

job_vcpkg() {
    local prefix linkage
    need zip=zip unzip=unzip curl=curl
    prefix=$(conda_environment vcpkg vcpkg)
    export VCPKG_ROOT=$prefix/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1 VCPKG_BINARY_SOURCES=clear
    # An overlay is not built again when only the checkout has changed.
    rm -rf "$build"/{installed,static,dynamic}
    for linkage in dynamic static; do
        cat >"$build/x64-$linkage.cmake" <<END
include("$VCPKG_ROOT/triplets/x64-linux.cmake")
set(VCPKG_LIBRARY_LINKAGE $linkage)
set(VCPKG_CMAKE_CONFIGURE_OPTIONS ${library_options[*]})
END
        "$prefix/bin/vcpkg" install "underfoot:x64-$linkage" --overlay-ports=vcpkg --overlay-triplets="$build" \
            --x-install-root="$build/installed" --x-buildtrees-root="$build/trees" --x-packages-root="$build/packages"
        cmake -S test_package -B "$build/$linkage" -G Ninja --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
            -DVCPKG_INSTALLED_DIR="$build/installed" -DVCPKG_TARGET_TRIPLET="x64-$linkage" -DCMAKE_BUILD_TYPE=Debug
        cmake --build "$build/$linkage"
        "$build/$linkage/host"
    done
    [[ $(readelf --dynamic "$build/dynamic/host") == *libunderfoot.so.* ]]
    [[ $(readelf --dynamic "$build/static/host") != *libunderfoot* ]]
}

job_conan() {
    need /usr/share/doc/python3-venv=python3-venv
    [[ -e $build/python/bin/conan ]] || { python3 -m venv "$build/python" && "$build/python/bin/pip" install --quiet 'conan>=2,<3'; }
    start_msvc
    export PATH=$PATH:$build/python/bin CONAN_HOME=$build/home
    conan profile detect --exist-ok
    cat >"$build/profile" <<END
[settings]
os=Windows
arch=x86_64
compiler=msvc
compiler.version=193
compiler.runtime=dynamic
build_type=Release
[conf]
tools.cmake.cmaketoolchain:generator=Ninja
tools.cmake.cmaketoolchain:user_toolchain=["$msvc_toolchain"]
tools.build:compiler_executables={"c": "$LLVM_TOOLS/bin/clang-cl", "cpp": "$LLVM_TOOLS/bin/clang-cl"}
tools.microsoft.msbuild:installation_path=
user.underfoot:cargo_profile=$profile
user.underfoot:cargo_target_dir=$rust_builds
END
    # In place, and not in Conan's cache, so that cargo finds the work of the job msvc done.
    conan build . --no-remote --profile:host "$build/profile" --output-folder "$build/library"
    conan export-pkg . --no-remote --profile:host "$build/profile" --output-folder "$build/library" \
        --conf "tools.cmake.cmake_layout:test_folder=$build/host"
    # CMake has copied the DLL beside the host, which it can only if Conan found it.
    WINEPATH=$builds wine "$(find "$build/host" -name host.exe)"
}
