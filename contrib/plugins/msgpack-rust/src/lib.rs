//! `'format' = 'msgpack'`: the plugin's entry, its factories and their callbacks.
//!
//! The callbacks rely on the host for what the SDK's headers promise of their arguments. With no
//! `open`, each task's instance is the shared `Plan`, which is only read.

mod abi;
mod decimal;
mod decode;
mod encode;
mod fault;
mod memory;
mod plan;
mod scalar;
mod timestamp;
mod token;
mod value;

use std::ffi::{c_uint, c_void};
use std::{io, ptr::null};

use abi::{Buffer, Error, Rows, State, Status, Value};
use fault::{Fault, Result, answer};
use memory::{Batch, Output};
use plan::Plan;
use token::Damage;
use value::slice_at;

unsafe extern "C" fn plan(
    table: *const abi::Table,
    plan: *mut abi::Plan,
    error: *mut Error,
) -> Status {
    // SAFETY: the host's arguments.
    unsafe {
        answer(&mut *error, || {
            (*plan).state = Box::into_raw(Box::new(Plan::new(&*table)?)).cast();
            Ok(abi::OK)
        })
    }
}

unsafe extern "C" fn release(state: State) {
    // SAFETY: `plan` made it, and the host releases it once.
    drop(unsafe { Box::from_raw(state.cast::<Plan>()) });
}

unsafe fn add_record(state: State, record: &[u8], rows: *mut Rows) -> Result<Status> {
    // SAFETY: the host's arguments, and the plan is for the table that `rows` is of.
    unsafe {
        let plan = &*state.cast::<Plan>();
        let mut batch = Batch::new(rows);
        decode::decode(plan, record, batch.add_row(plan.columns.len())?, batch)?;
    }
    Ok(abi::OK)
}

unsafe extern "C" fn decode(
    state: State,
    record: *const u8,
    size: usize,
    rows: *mut Rows,
    error: *mut Error,
) -> Status {
    // SAFETY: the host's arguments.
    unsafe { answer(&mut *error, || add_record(state, slice_at(record, size), rows)) }
}

/// A stream is one value after another, as other MessagePack tools write it.
unsafe extern "C" fn step(
    state: State,
    input: *mut abi::Input,
    rows: *mut Rows,
    error: *mut Error,
) -> Status {
    // SAFETY: the host's arguments.
    unsafe {
        answer(&mut *error, || {
            let input = &mut *input;
            let window = slice_at(input.data, input.size);
            input.consumed = match token::measure(window) {
                Ok(size) => size,
                Err(Damage::CutShort) if !input.at_end => return Ok(abi::AGAIN),
                Err(Damage::CutShort) if window.is_empty() => return Ok(abi::END),
                Err(Damage::CutShort) => window.len(),
                Err(damage) => {
                    // Where the next record starts is unknown. With no `record`, the job stops.
                    input.consumed = window.len();
                    return Err(damage.into());
                }
            };
            let record = &window[..input.consumed];
            input.record = Value::of_slice(record);
            add_record(state, record, rows)
        })
    }
}

unsafe extern "C" fn encode(
    state: State,
    row: *const Value,
    _kind: c_uint,
    out: *mut Buffer,
    error: *mut Error,
) -> Status {
    // SAFETY: the host's arguments, and the plan is for the table that `row` is of.
    unsafe {
        answer(&mut *error, || {
            let columns = &(*state.cast::<Plan>()).columns;
            match encode::encode(&mut Output::new(out), columns, slice_at(row, columns.len())) {
                Ok(()) => Ok(abi::OK),
                Err(why) if why.kind() == io::ErrorKind::OutOfMemory => Err(Fault::out_of_memory()),
                Err(why) => Err(Fault::bad_record(why.to_string())),
            }
        })
    }
}

// A stream that is being written has no header, no trailer and no state but the plan.

unsafe extern "C" fn begin(
    state: State,
    stream: *mut State,
    _: *mut Buffer,
    _: *mut Error,
) -> Status {
    // SAFETY: the host's argument.
    unsafe { stream.write(state) };
    abi::OK
}

extern "C" fn buffered(_: *const c_void) -> usize {
    0
}

extern "C" fn finish(_: State, _: *mut Buffer, _: *mut Error) -> Status {
    abi::OK
}

extern "C" fn end(_: State) {}

const FACTORY: abi::Factory = abi::Factory {
    struct_size: size_of::<abi::Factory>(),
    identifier: c"msgpack".as_ptr(),
    help: c"MessagePack. A row is a map from the columns' names to their values.".as_ptr(),
    source: null(),
    sink: null(),
    decoding_format: null(),
    encoding_format: null(),
    function: null(),
    options: null(),
    config_size: 0,
    metadata: null(),
    derive_type: null(),
    plan,
    release,
};

const READER: abi::Factory = abi::Factory {
    decoding_format: &abi::DecodingFormat {
        struct_size: size_of::<abi::DecodingFormat>(),
        is_text: false,
        decode,
        container: &abi::ContainerReader {
            struct_size: size_of::<abi::ContainerReader>(),
            begin: null(),
            step,
        },
    },
    ..FACTORY
};

const WRITER: abi::Factory = abi::Factory {
    encoding_format: &abi::EncodingFormat {
        struct_size: size_of::<abi::EncodingFormat>(),
        is_text: false,
        encode,
        container: &abi::ContainerWriter {
            struct_size: size_of::<abi::ContainerWriter>(),
            begin,
            write: encode,
            buffered,
            finish,
            end,
        },
        extension: c"msgpack".as_ptr(),
    },
    ..FACTORY
};

#[unsafe(no_mangle)]
extern "C" fn weir_plugin_entry() -> &'static abi::Plugin {
    const FACTORIES: &[*const abi::Factory] = &[&READER, &WRITER, null()];
    &const {
        abi::Plugin {
            struct_size: size_of::<abi::Plugin>(),
            abi: abi::ABI,
            factories: FACTORIES.as_ptr(),
        }
    }
}
