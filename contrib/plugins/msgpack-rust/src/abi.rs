//! What a format needs of `<weir/plugin.h>`, which documents it. `abi/layout.rs` checks the copy.
//!
//! Structs only grow at their end, so each is declared up to the last member that is used here.
//! Enums are plain numbers, since a later host may have values that a Rust enum would not allow.

use std::ffi::{c_char, c_uint, c_void};

#[cfg(test)]
mod layout;

pub const ABI: u32 = 1;
pub const NULL_MARK: i64 = i64::MIN;
pub const ARENA_ALIGNMENT: usize = 16;
pub const INSERT: c_uint = 1;

pub type Status = c_uint;
pub const OK: Status = 0;
pub const AGAIN: Status = 1;
pub const END: Status = 2;
pub const BAD_RECORD: Status = 4;
pub const FATAL: Status = 5;

pub const TYPE_BOOLEAN: c_uint = 1;
pub const TYPE_TINYINT: c_uint = 2;
pub const TYPE_SMALLINT: c_uint = 3;
pub const TYPE_INT: c_uint = 4;
pub const TYPE_BIGINT: c_uint = 5;
pub const TYPE_DECIMAL: c_uint = 6;
pub const TYPE_FLOAT: c_uint = 7;
pub const TYPE_DOUBLE: c_uint = 8;
pub const TYPE_CHAR: c_uint = 9;
pub const TYPE_VARCHAR: c_uint = 10;
pub const TYPE_BINARY: c_uint = 11;
pub const TYPE_VARBINARY: c_uint = 12;
pub const TYPE_DATE: c_uint = 13;
pub const TYPE_TIME: c_uint = 14;
pub const TYPE_TIMESTAMP: c_uint = 15;
pub const TYPE_TIMESTAMP_LTZ: c_uint = 16;
pub const TYPE_INTERVAL_MONTHS: c_uint = 17;
pub const TYPE_INTERVAL_MILLIS: c_uint = 18;
pub const TYPE_ARRAY: c_uint = 19;
pub const TYPE_MAP: c_uint = 20;
pub const TYPE_MULTISET: c_uint = 21;
pub const TYPE_ROW: c_uint = 22;

/// One member of each of C's two unions. `value.rs` has the other readings.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub integer: i64,
    pub size: i64,
}

#[repr(C)]
pub struct Error {
    pub struct_size: usize,
    pub message: [u8; 768],
    pub hint: [u8; 768],
    pub field: [u8; 256],
    pub option: [u8; 128],
    pub is_setback: bool,
}

#[repr(C)]
pub struct Arena {
    pub struct_size: usize,
    pub next: *mut u8,
    pub end: *mut u8,
    pub grow: unsafe extern "C" fn(*mut Arena, usize) -> *mut u8,
}

#[repr(C)]
pub struct Buffer {
    pub struct_size: usize,
    pub data: *mut u8,
    pub size: usize,
    pub capacity: usize,
    pub grow: unsafe extern "C" fn(*mut Buffer, usize) -> bool,
}

#[repr(C)]
pub struct Rows {
    pub struct_size: usize,
    pub arena: *mut Arena,
    pub add: unsafe extern "C" fn(*mut Rows, c_uint) -> *mut Value,
}

#[repr(C)]
pub struct Type {
    pub struct_size: usize,
    pub id: c_uint,
    pub nullable: bool,
    pub precision: i32,
    pub scale: i32,
    pub key: *const Type,
    pub element: *const Type,
    pub field_count: usize,
    pub field_names: *const *const c_char,
    pub field_types: *const *const Type,
}

#[repr(C)]
pub struct Usage {
    pub struct_size: usize,
    pub fields: *const *const Usage,
}

#[repr(C)]
pub struct Table {
    pub struct_size: usize,
    pub host: *const c_void,
    pub arena: *mut Arena,
    pub job_name: *const c_char,
    pub job_folder: *const c_char,
    pub name: *const c_char,
    pub config: *const c_void,
    pub row_type: *const Type,
    pub used: *const Usage,
    pub row_kinds: c_uint,
    pub metadata: *const usize,
    pub metadata_count: usize,
    pub max_record_size: usize,
    pub max_depth: usize,
}

#[repr(C)]
pub struct Plan {
    pub struct_size: usize,
    pub state: *mut c_void,
}

#[repr(C)]
pub struct Input {
    pub struct_size: usize,
    pub data: *const u8,
    pub size: usize,
    pub at_end: bool,
    pub total_size: i64,
    pub read_at: *const c_void,
    pub consumed: usize,
    pub record: Value,
}

/// A plan's state, or an instance or a stream, which here are the same.
pub type State = *mut c_void;
pub type Encode =
    unsafe extern "C" fn(State, *const Value, c_uint, *mut Buffer, *mut Error) -> Status;

#[repr(C)]
pub struct ContainerReader {
    pub struct_size: usize,
    pub begin: *const c_void,
    pub step: unsafe extern "C" fn(State, *mut Input, *mut Rows, *mut Error) -> Status,
}

#[repr(C)]
pub struct ContainerWriter {
    pub struct_size: usize,
    pub begin: unsafe extern "C" fn(State, *mut State, *mut Buffer, *mut Error) -> Status,
    pub write: Encode,
    pub buffered: unsafe extern "C" fn(*const c_void) -> usize,
    pub finish: unsafe extern "C" fn(State, *mut Buffer, *mut Error) -> Status,
    pub end: unsafe extern "C" fn(State),
}

#[repr(C)]
pub struct DecodingFormat {
    pub struct_size: usize,
    pub is_text: bool,
    pub decode: unsafe extern "C" fn(State, *const u8, usize, *mut Rows, *mut Error) -> Status,
    pub container: *const ContainerReader,
}

#[repr(C)]
pub struct EncodingFormat {
    pub struct_size: usize,
    pub is_text: bool,
    pub encode: Encode,
    pub container: *const ContainerWriter,
    pub extension: *const c_char,
}

#[repr(C)]
pub struct Factory {
    pub struct_size: usize,
    pub identifier: *const c_char,
    pub help: *const c_char,
    pub source: *const c_void,
    pub sink: *const c_void,
    pub decoding_format: *const DecodingFormat,
    pub encoding_format: *const EncodingFormat,
    pub function: *const c_void,
    pub options: *const c_void,
    pub config_size: usize,
    pub metadata: *const c_void,
    pub derive_type: *const c_void,
    pub plan: unsafe extern "C" fn(*const Table, *mut Plan, *mut Error) -> Status,
    pub release: unsafe extern "C" fn(State),
}

#[repr(C)]
pub struct Plugin {
    pub struct_size: usize,
    pub abi: u32,
    pub factories: *const *const Factory,
}
