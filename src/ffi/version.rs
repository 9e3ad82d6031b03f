//! Lets header and library tell each other's version.

use super::status::{guard, uf_status};
use crate::error::Error;

/// This header's major version. Within one, no call or field is renamed or removed.
pub const UF_VERSION_MAJOR: u32 = 1;
/// This header's minor version, which rises when something is added.
pub const UF_VERSION_MINOR: u32 = 2;
/// This header's patch version.
pub const UF_VERSION_PATCH: u32 = 0;
/// This header's version as one number: 1002003 is 1.2.3.
pub const UF_VERSION: u32 = UF_VERSION_MAJOR * 1000000 + UF_VERSION_MINOR * 1000 + UF_VERSION_PATCH;

const _: () = {
    assert!(matches!(u32::from_str_radix(env!("CARGO_PKG_VERSION_MAJOR"), 10), Ok(UF_VERSION_MAJOR)));
    assert!(matches!(u32::from_str_radix(env!("CARGO_PKG_VERSION_MINOR"), 10), Ok(UF_VERSION_MINOR)));
    assert!(matches!(u32::from_str_radix(env!("CARGO_PKG_VERSION_PATCH"), 10), Ok(UF_VERSION_PATCH)));
};

/// The version of the library that was loaded, in the form of UF_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn uf_library_version() -> u32 {
    UF_VERSION
}

/// Pass UF_VERSION. Gives UF_OK if the library has all that your header declares: the same major version, and the same
/// or a later minor one. Otherwise gives UF_ERROR_INVALID_ARGUMENT, and the message names both versions.
#[unsafe(no_mangle)]
pub extern "C" fn uf_check_version(header_version: u32) -> uf_status {
    guard(|| {
        let (major, minor, patch) = (header_version / 1000000, header_version / 1000 % 1000, header_version % 1000);
        if major == UF_VERSION_MAJOR && header_version / 1000 <= UF_VERSION / 1000 {
            return Ok(());
        }
        let library = env!("CARGO_PKG_VERSION");
        Err(Error::invalid(format!("the header is version {major}.{minor}.{patch}, but the library is {library}")))
    })
}
