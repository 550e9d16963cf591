//! Making and reading values, as the table in `<weir/value.h>` has them.

use std::{ptr, slice};

use crate::abi::{NULL_MARK, Value};

const _: () = assert!(size_of::<usize>() == 8, "a pointer must fill a value's first word");

impl Value {
    pub const NULL: Self = Self { integer: 0, size: NULL_MARK };

    pub fn of_integer(integer: i64) -> Self {
        Self { integer, size: 0 }
    }

    pub fn of_real(real: f64) -> Self {
        Self::of_integer(real.to_bits() as i64)
    }

    pub fn of_decimal(unscaled: i128) -> Self {
        Self { integer: unscaled as i64, size: (unscaled >> 64) as i64 }
    }

    pub fn of_timestamp(seconds: i64, nanos: i64) -> Self {
        Self { integer: seconds, size: nanos }
    }

    /// The reverse of `as_slice`. The items must last as long as the host needs the value.
    pub fn of_slice<T>(items: &[T]) -> Self {
        Self { integer: items.as_ptr().expose_provenance() as i64, size: items.len() as i64 }
    }

    pub fn is_null(self) -> bool {
        self.size == NULL_MARK
    }

    pub fn real(self) -> f64 {
        f64::from_bits(self.integer as u64)
    }

    pub fn unscaled(self) -> i128 {
        i128::from(self.size) << 64 | i128::from(self.integer as u64)
    }

    pub fn nanos(self) -> i64 {
        self.size
    }

    /// Bytes, an ARRAY's or a ROW's values, or a MAP's `[key, value]` entries.
    ///
    /// # Safety
    /// It is not NULL, and points at such items, which last for `'a`.
    pub unsafe fn as_slice<'a, T>(self) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { slice_at(ptr::with_exposed_provenance(self.integer as usize), self.size as usize) }
    }
}

/// C may have a null pointer for no items, which a slice may not.
///
/// # Safety
/// There are `count` items at `items`, and they last for `'a`.
pub unsafe fn slice_at<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(items, count) }
}
