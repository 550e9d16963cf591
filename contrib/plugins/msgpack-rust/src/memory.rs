//! The host's rows, arenas and buffers behind safe calls, in place of the headers' inline functions.

use std::marker::PhantomData;
use std::{io, slice};

use crate::abi::{self, Value};
use crate::fault::{Fault, Result};

/// Where a decoder puts its row. `'a` is the batch.
pub struct Batch<'a> {
    rows: *mut abi::Rows,
    lifetime: PhantomData<&'a mut abi::Rows>,
}

impl<'a> Batch<'a> {
    /// # Safety
    /// `rows` is the argument of the callback in progress.
    pub unsafe fn new(rows: *mut abi::Rows) -> Self {
        Self { rows, lifetime: PhantomData }
    }

    /// A new row of NULLs.
    ///
    /// # Safety
    /// The table has `width` columns.
    pub unsafe fn add_row(&mut self, width: usize) -> Result<&'a mut [Value]> {
        // SAFETY: `new` was promised valid rows, and the host makes a row as wide as the table.
        unsafe {
            let row = ((*self.rows).add)(self.rows, abi::INSERT);
            if row.is_null() {
                return Err(Fault::out_of_memory());
            }
            Ok(slice::from_raw_parts_mut(row, width))
        }
    }

    /// `count` copies of `filler` in the batch's arena.
    pub fn alloc<T: Copy>(&mut self, count: usize, filler: T) -> Result<&'a mut [T]> {
        const { assert!(align_of::<T>() <= abi::ARENA_ALIGNMENT) };
        if count == 0 {
            return Ok(&mut []);
        }
        let size = count.checked_mul(size_of::<T>()).ok_or_else(Fault::out_of_memory)?;
        let items = self.alloc_bytes(size).cast::<T>();
        if items.is_null() {
            return Err(Fault::out_of_memory());
        }
        // SAFETY: the memory is large enough, aligned, ours alone, and set before it is lent.
        unsafe {
            (0..count).for_each(|index| items.add(index).write(filler));
            Ok(slice::from_raw_parts_mut(items, count))
        }
    }

    /// `weir_alloc`.
    fn alloc_bytes(&mut self, size: usize) -> *mut u8 {
        // SAFETY: `new` was promised valid rows. `next` and `end` are aligned, so rounding up a
        // size that fits stays within them.
        unsafe {
            let arena = (*self.rows).arena;
            let memory = (*arena).next;
            if size >= (*arena).end.addr() - memory.addr() {
                return ((*arena).grow)(arena, size);
            }
            (*arena).next = memory.add(size.next_multiple_of(abi::ARENA_ALIGNMENT));
            memory
        }
    }
}

/// Where an encoder puts its record.
pub struct Output(*mut abi::Buffer);

impl Output {
    /// # Safety
    /// `buffer` is the argument of the callback in progress.
    pub unsafe fn new(buffer: *mut abi::Buffer) -> Self {
        Self(buffer)
    }
}

impl io::Write for Output {
    /// `weir_append`.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (buffer, extra) = (self.0, bytes.len());
        // SAFETY: `new` was promised a valid buffer, and the copy goes into room that it has.
        unsafe {
            if extra >= (*buffer).capacity - (*buffer).size && !((*buffer).grow)(buffer, extra) {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            (*buffer).data.add((*buffer).size).copy_from_nonoverlapping(bytes.as_ptr(), extra);
            (*buffer).size += extra;
        }
        Ok(extra)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
