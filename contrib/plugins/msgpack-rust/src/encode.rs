//! A row into a record.

use std::io::{self, Write};

use rmp::encode as write;

use crate::abi::Value;
use crate::plan::{Field, Shape};
use crate::{decimal, timestamp};

/// # Safety
/// Each value is of its field's shape, and what it points at is valid.
pub unsafe fn encode(out: &mut impl Write, fields: &[Field], row: &[Value]) -> io::Result<()> {
    write::write_map_len(out, length(fields)?)?;
    for (field, &value) in fields.iter().zip(row) {
        write::write_str(out, &field.name)?;
        // SAFETY: the caller's promise.
        unsafe { encode_value(out, &field.shape, value) }?;
    }
    Ok(())
}

unsafe fn encode_value(out: &mut impl Write, shape: &Shape, value: Value) -> io::Result<()> {
    if value.is_null() {
        return write::write_nil(out);
    }
    // SAFETY: the value is of this shape, which says what it points at.
    unsafe {
        match shape {
            Shape::Boolean => write::write_bool(out, value.integer != 0)?,
            Shape::Integer { .. } | Shape::Time { .. } => {
                _ = write::write_sint(out, value.integer)?
            }
            Shape::Float => write::write_f32(out, value.real() as f32)?,
            Shape::Double => write::write_f64(out, value.real())?,
            Shape::Decimal { scale, .. } => decimal::write(out, value.unscaled(), *scale)?,
            Shape::Timestamp { .. } => timestamp::write(out, value.integer, value.nanos())?,
            Shape::Text => {
                write::write_str_len(out, length(value.as_slice::<u8>())?)?;
                out.write_all(value.as_slice())?;
            }
            Shape::Bytes => {
                write::write_bin_len(out, length(value.as_slice::<u8>())?)?;
                out.write_all(value.as_slice())?;
            }
            Shape::Array(element) => {
                let items: &[Value] = value.as_slice();
                write::write_array_len(out, length(items)?)?;
                items.iter().try_for_each(|&item| encode_value(out, element, item))?;
            }
            Shape::Map { key, value: mapped } => {
                let entries: &[[Value; 2]] = value.as_slice();
                write::write_map_len(out, length(entries)?)?;
                for entry in entries {
                    encode_value(out, key, entry[0])?;
                    encode_value(out, mapped, entry[1])?;
                }
            }
            Shape::Row(fields) => encode(out, fields, value.as_slice())?,
        }
    }
    Ok(())
}

fn length<T>(items: &[T]) -> io::Result<u32> {
    u32::try_from(items.len()).map_err(|_| io::Error::other("a value is too long for MessagePack"))
}
