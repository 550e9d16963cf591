//! A table's row type, worked out once into what decoding and encoding follow.

use std::ffi::CStr;
use std::ops::RangeInclusive;

use crate::abi;
use crate::fault::{Fault, Result};
use crate::value::slice_at;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub struct Plan {
    pub columns: Vec<Field>,
    pub max_depth: usize,
    pub max_record_size: usize,
}

pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub is_used: bool,
}

pub enum Shape {
    Boolean,
    Integer {
        name: &'static str,
        range: RangeInclusive<i64>,
    },
    Float,
    Double,
    Decimal {
        precision: u32,
        scale: u32,
    },
    Text,
    Bytes,
    /// `step` is the nanoseconds of the last digit that the type keeps.
    Time {
        step: i64,
    },
    Timestamp {
        step: i64,
    },
    Array(Box<Shape>),
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
    },
    Row(Vec<Field>),
}

impl Plan {
    /// # Safety
    /// The table is the host's, as are the types and usages that the functions below get from it.
    pub unsafe fn new(table: &abi::Table) -> Result<Self> {
        // SAFETY: the caller's promise.
        let columns = unsafe { fields_of(&*table.row_type, table.used.as_ref()) }?;
        Ok(Self { columns, max_depth: table.max_depth, max_record_size: table.max_record_size })
    }
}

/// Without a `usage`, all of the row is used.
unsafe fn fields_of(row: &abi::Type, usage: Option<&abi::Usage>) -> Result<Vec<Field>> {
    let usages = usage.map(|usage| usage.fields).filter(|fields| !fields.is_null());
    // SAFETY: each of these arrays has an entry for each field.
    let field_at = |index: usize| unsafe {
        let name = CStr::from_ptr(slice_at(row.field_names, row.field_count)[index]);
        let name = name.to_string_lossy().into_owned();
        let usage = usages.and_then(|usages| slice_at(usages, row.field_count)[index].as_ref());
        let shape = shape_of(&*slice_at(row.field_types, row.field_count)[index], usage)
            .map_err(|fault| fault.in_field(&name))?;
        Ok(Field { name, shape, is_used: usages.is_none() || usage.is_some() })
    };
    (0..row.field_count).map(field_at).collect()
}

unsafe fn shape_of(of: &abi::Type, usage: Option<&abi::Usage>) -> Result<Shape> {
    // SAFETY: a type has the parts that its id calls for.
    unsafe {
        Ok(match of.id {
            abi::TYPE_ROW => Shape::Row(fields_of(of, usage)?),
            abi::TYPE_ARRAY => Shape::Array(Box::new(shape_of(&*of.element, None)?)),
            abi::TYPE_MAP | abi::TYPE_MULTISET => Shape::Map {
                key: Box::new(key_shape(&*of.key)?),
                value: Box::new(shape_of(&*of.element, None)?),
            },
            _ => scalar_shape(of)?,
        })
    }
}

fn key_shape(of: &abi::Type) -> Result<Shape> {
    match of.id {
        abi::TYPE_ROW | abi::TYPE_ARRAY | abi::TYPE_MAP | abi::TYPE_MULTISET => {
            Err(Fault::fatal("format msgpack cannot hold a map whose keys are nested")
                .hint("Declare an ARRAY of ROWs instead."))
        }
        _ => scalar_shape(of),
    }
}

fn scalar_shape(of: &abi::Type) -> Result<Shape> {
    let (precision, scale) = (of.precision.unsigned_abs(), of.scale.unsigned_abs());
    let step = 10_i64.pow(9_u32.saturating_sub(precision));
    let integer = |name, max: i64| Shape::Integer { name, range: -max - 1..=max };
    Ok(match of.id {
        abi::TYPE_BOOLEAN => Shape::Boolean,
        abi::TYPE_TINYINT => integer("TINYINT", i8::MAX.into()),
        abi::TYPE_SMALLINT => integer("SMALLINT", i16::MAX.into()),
        abi::TYPE_INT => integer("INT", i32::MAX.into()),
        abi::TYPE_BIGINT => integer("BIGINT", i64::MAX),
        abi::TYPE_DATE => integer("DATE", i32::MAX.into()),
        abi::TYPE_INTERVAL_MONTHS => integer("INTERVAL", i32::MAX.into()),
        abi::TYPE_INTERVAL_MILLIS => integer("INTERVAL", i64::MAX),
        abi::TYPE_FLOAT => Shape::Float,
        abi::TYPE_DOUBLE => Shape::Double,
        abi::TYPE_DECIMAL => Shape::Decimal { precision, scale },
        abi::TYPE_CHAR | abi::TYPE_VARCHAR => Shape::Text,
        abi::TYPE_BINARY | abi::TYPE_VARBINARY => Shape::Bytes,
        abi::TYPE_TIME => Shape::Time { step },
        abi::TYPE_TIMESTAMP | abi::TYPE_TIMESTAMP_LTZ => Shape::Timestamp { step },
        _ => {
            return Err(Fault::fatal("format msgpack does not know this type")
                .hint("Cast it to one that the plugin's README lists."));
        }
    })
}
