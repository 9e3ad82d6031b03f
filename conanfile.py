"""The Conan 2 recipe. It builds with the machine's own CMake and cargo."""

import os
import re

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import load, rm, rmdir, save

required_conan_version = ">=2.0"

SYSTEM_LIBRARIES = os.path.join("lib", "system-libraries.txt")
REQUIREMENTS = os.path.join("lib", "requirements.cmake")


class Underfoot(ConanFile):
    name = "underfoot"
    description = "Collision queries, navmesh tiles and paths for game engines"
    license = "MIT OR Apache-2.0"
    topics = ("bvh", "raycast", "navmesh", "recast", "gamedev")
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False], "navigator": [True, False], "recast": [True, False], "tool": [True, False]}
    default_options = {"shared": True, "navigator": True, "recast": False, "tool": False}
    # Cargo.toml names a benchmark, the tool and the viewer, so cargo needs them to be there.
    exports_sources = (
        "CMakeLists.txt", "Cargo.*", "build.rs", "LICENSE-*", "THIRD-PARTY-NOTICES.md",
        ".cargo/*", "benches/*", "build-support/*", "cmake/*", "include/*", "src/*", "tool/*", "viewer/wasm/*",
    )

    def set_version(self):
        manifest = load(self, os.path.join(self.recipe_folder, "Cargo.toml"))
        self.version = re.search(r'^version = "(.*)"', manifest, re.MULTILINE).group(1)

    def config_options(self):
        if self.settings.os == "Emscripten":
            self.options.shared = False

    def configure(self):
        # The ABI is C's.
        self.settings.rm_safe("compiler.cppstd")

    def validate(self):
        for name in ("recast", "tool"):
            if self.options.get_safe(name) and not self.options.navigator:
                raise ConanInvalidConfiguration(f"the option {name} needs the option navigator")

    def package_id(self):
        # The library is optimised in every configuration.
        del self.info.settings.build_type

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["UNDERFOOT_NAVIGATOR"] = bool(self.options.navigator)
        toolchain.cache_variables["UNDERFOOT_SHARED"] = bool(self.options.shared)
        toolchain.cache_variables["UNDERFOOT_RECAST"] = bool(self.options.recast)
        toolchain.cache_variables["UNDERFOOT_TOOL"] = bool(self.options.tool)
        toolchain.cache_variables["UNDERFOOT_TESTS"] = False
        for name in ("rust_target", "cargo_profile", "cargo_target_dir"):
            value = self.conf.get(f"user.underfoot:{name}", check_type=str)
            if value:
                toolchain.cache_variables[f"UNDERFOOT_{name.upper()}"] = value
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        lib, share = (os.path.join(self.package_folder, name) for name in ("lib", "share"))
        if self.options.shared:
            # CMake installs the static library too, and a linker must find only the one that was asked for.
            for name in ("libunderfoot.a", "underfoot.lib"):
                rm(self, name, lib)
            # Conan looks for NAME.dll where it finds NAME.lib.
            if os.path.exists(os.path.join(lib, "underfoot.dll.lib")):
                os.rename(os.path.join(lib, "underfoot.dll.lib"), os.path.join(lib, "underfoot.lib"))
        # underfoot.hpp needs C++17, and Conan's own targets cannot say so.
        save(self, os.path.join(self.package_folder, REQUIREMENTS),
             'target_compile_features(Underfoot::underfoot INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")\n')
        # Only rustc knows which system libraries the static one needs. CMake has asked it.
        private = re.search(r"Libs.private:(.*)", load(self, os.path.join(lib, "pkgconfig", "underfoot.pc")))
        save(self, os.path.join(self.package_folder, SYSTEM_LIBRARIES), private.group(1))
        os.rename(os.path.join(share, "doc", "underfoot"), os.path.join(self.package_folder, "licenses"))
        for folder in (share, os.path.join(lib, "pkgconfig"), os.path.join(lib, "cmake")):
            rmdir(self, folder)

    def package_info(self):
        info = self.cpp_info
        info.set_property("cmake_file_name", "Underfoot")
        info.set_property("cmake_target_name", "Underfoot::underfoot")
        info.set_property("cmake_build_modules", [REQUIREMENTS])
        info.libs = ["underfoot"]
        if not self.options.navigator:
            info.defines = ["UF_NO_NAVIGATOR"]
        if not self.options.shared:
            info.set_property("cmake_target_aliases", ["Underfoot::underfoot_static"])
            flags = load(self, os.path.join(self.package_folder, SYSTEM_LIBRARIES))
            info.exelinkflags = re.findall(r"-fwasm-exceptions", flags)
            info.frameworks = re.findall(r"-framework (\S+)", flags)
            info.system_libs = re.findall(r" -l(\S+)", flags) + re.findall(r"(\S+)\.lib\b", flags)
