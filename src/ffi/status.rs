//! Statuses, the last error, and the guard that keeps panics on this side of the boundary.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrayvec::ArrayString;

use crate::error::{Error, ErrorKind, Result};

/// UF_OK or one of the UF_ERROR_ values.
pub type uf_status = i32;

/// The call succeeded.
pub const UF_OK: uf_status = 0;
/// An argument has a value that the call cannot use.
pub const UF_ERROR_INVALID_ARGUMENT: uf_status = 1;
/// A file could not be read or written.
pub const UF_ERROR_IO: uf_status = 2;
/// A file's content is malformed.
pub const UF_ERROR_PARSE: uf_status = 3;
/// No such object, agent or place.
pub const UF_ERROR_NOT_FOUND: uf_status = 4;
/// The id is taken.
pub const UF_ERROR_ALREADY_EXISTS: uf_status = 5;
/// The input is past a documented limit.
pub const UF_ERROR_LIMIT: uf_status = 6;
/// An output buffer cannot hold the answer.
pub const UF_ERROR_BUFFER_TOO_SMALL: uf_status = 7;
/// A fault in the library. After one in an edit, that handle refuses further use.
pub const UF_ERROR_INTERNAL: uf_status = 8;

const MESSAGE_BYTES: usize = 2048;
const CUT_MARK: &str = "...\0";

/// Inline storage: a failed query must not allocate, and a thread-local with a destructor pins the library in memory.
struct Message(ArrayString<MESSAGE_BYTES>);

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.0.remaining_capacity() - CUT_MARK.len();
        let fitting = &text[..text.floor_char_boundary(room)];
        self.0.push_str(fitting);
        if fitting.len() == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Message> = const { RefCell::new(Message(ArrayString::new_const())) };
}

/// This thread's last failure: UTF-8, names the cause, never NULL. Valid until this thread's next failing call.
#[unsafe(no_mangle)]
pub extern "C" fn uf_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| if message.0.is_empty() { c"".as_ptr() } else { message.0.as_ptr().cast() })
}

/// Runs the body of an export, and turns its error or panic into a status.
#[inline(always)]
pub(super) fn guard(body: impl FnOnce() -> Result<()>) -> uf_status {
    // Inlined, the body would be optimised again in each of `catch_unwind`'s layers.
    #[inline(never)]
    fn run(body: impl FnOnce() -> Result<()>) -> Result<()> {
        body()
    }
    guard_inline(|| run(body))
}

/// As `guard`, for a query that is so quick that one more call would show.
#[inline(always)]
pub(super) fn guard_inline(body: impl FnOnce() -> Result<()>) -> uf_status {
    match catch_unwind(AssertUnwindSafe(|| body().map_or_else(fail, |()| UF_OK))) {
        Ok(status) => status,
        Err(payload) => fail_with_panic(payload),
    }
}

pub(super) fn status_of(kind: ErrorKind) -> uf_status {
    match kind {
        ErrorKind::InvalidArgument => UF_ERROR_INVALID_ARGUMENT,
        ErrorKind::Io => UF_ERROR_IO,
        ErrorKind::Parse => UF_ERROR_PARSE,
        ErrorKind::NotFound => UF_ERROR_NOT_FOUND,
        ErrorKind::AlreadyExists => UF_ERROR_ALREADY_EXISTS,
        ErrorKind::Limit => UF_ERROR_LIMIT,
        ErrorKind::BufferTooSmall => UF_ERROR_BUFFER_TOO_SMALL,
        ErrorKind::Internal => UF_ERROR_INTERNAL,
    }
}

#[cold]
#[inline(never)]
fn fail(error: Error) -> uf_status {
    LAST_ERROR.with_borrow_mut(|message| {
        message.0.clear();
        let ending = if write!(message, "{error}").is_ok() { "\0" } else { CUT_MARK };
        message.0.push_str(ending);
    });
    status_of(error.kind())
}

#[cold]
#[inline(never)]
fn fail_with_panic(payload: Box<dyn Any + Send>) -> uf_status {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
    fail(Error::new(ErrorKind::Internal, format!("internal error: {}", text.unwrap_or("unknown cause"))))
}
