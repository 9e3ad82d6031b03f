//! Makes running out of memory an error in work whose allocations cannot report it.
//!
//! Rust's collections end the process when a block is refused. So while such work runs, the C library's allocator
//! borrows what the host refuses from the C runtime's heap. The work stops at its next check, and gives it all back.

use std::cell::Cell;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Account {
    Closed,
    Open,
    Overdrawn,
}

thread_local! {
    static ACCOUNT: Cell<Account> = const { Cell::new(Account::Closed) };
}

/// Puts the outer account back, after a panic too.
struct Restore(Account);

impl Drop for Restore {
    fn drop(&mut self) {
        ACCOUNT.set(self.0);
    }
}

/// Runs work that changes nothing but what it returns. If a block was refused meanwhile, that is dropped for an error.
/// Long work calls [`check_memory`] now and then, so that it borrows little.
pub(crate) fn fallibly<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    check_memory()?;
    on_credit(|| {
        let outcome: Result<T> = work();
        check_memory().and(outcome)
    })
}

/// Runs one step of bookkeeping, which cannot stop halfway. It keeps what it has borrowed for as long as it needs that.
pub(crate) fn on_credit<T>(work: impl FnOnce() -> T) -> T {
    let _outer = Restore(ACCOUNT.replace(Account::Open));
    work()
}

/// Runs an allocation that can report a refusal, and so need not borrow.
#[cold]
pub(crate) fn without_credit<T>(allocate: impl FnOnce() -> T) -> T {
    let _outer = Restore(ACCOUNT.replace(Account::Closed));
    allocate()
}

/// Fails if the work that [`fallibly`] is running has been refused a block.
#[inline]
pub(crate) fn check_memory() -> Result<()> {
    if ACCOUNT.get() == Account::Overdrawn { Err(Error::out_of_memory()) } else { Ok(()) }
}

/// Notes that a block was refused, and gives whether it may be borrowed.
pub(crate) fn overdraw() -> bool {
    let is_open: bool = ACCOUNT.get() != Account::Closed;
    if is_open {
        ACCOUNT.set(Account::Overdrawn);
    }
    is_open
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_fails_the_work_that_met_it_and_no_other() {
        assert!(!overdraw() && check_memory().is_ok());
        let outer = fallibly(|| {
            assert!(fallibly(|| Ok(overdraw())).unwrap_err().is_out_of_memory());
            check_memory()
        });
        assert_eq!(outer, Ok(()));
        assert!(std::panic::catch_unwind(|| fallibly(|| -> Result<()> { panic!() })).is_err());
        assert!(!overdraw());
    }
}
