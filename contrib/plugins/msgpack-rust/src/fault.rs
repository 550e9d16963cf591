//! Failures, and their way into a `weir_error`.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug)]
pub struct Fault {
    status: abi::Status,
    message: String,
    hint: &'static str,
    field: String,
}

impl Fault {
    #[cold]
    pub fn bad_record(message: impl Into<String>) -> Self {
        Self { status: abi::BAD_RECORD, message: message.into(), hint: "", field: String::new() }
    }

    #[cold]
    pub fn fatal(message: impl Into<String>) -> Self {
        Self { status: abi::FATAL, ..Self::bad_record(message) }
    }

    pub fn out_of_memory() -> Self {
        Self::fatal("out of memory")
    }

    fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let reason = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no reason");
        Self::fatal(format!("format msgpack panicked: {reason}"))
            .hint("This is a fault in the plugin. Tell its authors.")
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    /// Puts a step before the path so far, on the way out of a nested value.
    pub fn in_field(self, name: &str) -> Self {
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        Self { field: format!("{name}{dot}{}", self.field), ..self }
    }

    pub fn in_element(self, index: usize) -> Self {
        self.in_field(&format!("[{}]", index + 1))
    }

    fn report(&self, error: &mut abi::Error) -> abi::Status {
        copy_text(&mut error.message, &self.message);
        copy_text(&mut error.hint, self.hint);
        copy_text(&mut error.field, &self.field);
        copy_text(&mut error.option, "");
        error.is_setback = false;
        self.status
    }
}

/// As a C string, cut between two characters if it is too long.
fn copy_text(target: &mut [u8], text: &str) {
    let size = (0..target.len().min(text.len() + 1)).rfind(|&at| text.is_char_boundary(at));
    let size = size.unwrap_or(0);
    target[..size].copy_from_slice(&text.as_bytes()[..size]);
    target[size] = 0;
}

/// Runs a callback's work, and turns its fault or its panic into the host's error.
pub fn answer(error: &mut abi::Error, work: impl FnOnce() -> Result<abi::Status>) -> abi::Status {
    // A panic is fatal, so nothing looks at what it left half done.
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(Fault::of_panic(&*payload)))
        .unwrap_or_else(|fault| fault.report(error))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn outcome(work: impl FnOnce() -> Result<abi::Status>) -> (abi::Status, String) {
        // SAFETY: zero is a value of each member.
        let mut error: abi::Error = unsafe { std::mem::zeroed() };
        let status = answer(&mut error, work);
        let message = CStr::from_bytes_until_nul(&error.message).unwrap();
        (status, message.to_str().unwrap().to_owned())
    }

    #[test]
    fn a_panic_becomes_a_fatal_error() {
        let expected = (abi::FATAL, "format msgpack panicked: step 7".to_owned());
        assert_eq!(outcome(|| panic!("step 7")), expected);
        assert_eq!(outcome(|| panic!("step {}", std::hint::black_box(7))), expected);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let expected = (abi::BAD_RECORD, "ø".repeat(383));
        assert_eq!(outcome(|| Err(Fault::bad_record("ø".repeat(1000)))), expected);
    }
}
