//! A record into a row.

use crate::abi::Value;
use crate::fault::{Fault, Result};
use crate::memory::Batch;
use crate::plan::{Field, Plan, Shape};
use crate::scalar;
use crate::token::{self, Token};

/// So that a low 'weir.max-record-size' does not refuse ordinary records for their values.
const SMALLEST_BUDGET: usize = 1024 * 1024;

/// `row` has a NULL for each column.
pub fn decode<'a>(
    plan: &Plan,
    record: &'a [u8],
    row: &mut [Value],
    batch: Batch<'a>,
) -> Result<()> {
    let budget = plan.max_record_size.max(SMALLEST_BUDGET);
    let mut decoder = Decoder { rest: record, batch, budget, max_depth: plan.max_depth };
    match token::next(&mut decoder.rest)? {
        Token::Map(count) => decoder.fill_row(&plan.columns, row, count, 1)?,
        other => {
            return Err(Fault::bad_record(format!("expected a map, but found {other}"))
                .hint("A record is a map from the columns' names to their values."));
        }
    }
    match decoder.rest.len() {
        0 => Ok(()),
        extra => Err(Fault::bad_record(format!("{extra} bytes follow the record's map"))
            .hint("A message or a frame holds one map.")),
    }
}

/// Each `depth` below counts the maps and arrays around the next token.
struct Decoder<'a> {
    rest: &'a [u8],
    batch: Batch<'a>,
    /// The memory that values may still take: one byte of input can stand for a wide ROW.
    budget: usize,
    max_depth: usize,
}

impl<'a> Decoder<'a> {
    fn next(&mut self, depth: usize) -> Result<Token<'a>> {
        let token = token::next(&mut self.rest)?;
        if depth >= self.max_depth && matches!(token, Token::Array(_) | Token::Map(_)) {
            let message = format!("the record is nested more than {} levels deep", self.max_depth);
            return Err(Fault::bad_record(message)
                .hint("If that is meant, raise the limit: SET 'weir.max-data-depth'."));
        }
        Ok(token)
    }

    /// Passes over a whole value, and gives its first token.
    fn skip(&mut self, depth: usize) -> Result<Token<'a>> {
        let token = self.next(depth)?;
        for _ in 0..token.children() {
            self.skip(depth + 1)?;
        }
        Ok(token)
    }

    fn alloc<T: Copy>(&mut self, count: usize, filler: T) -> Result<&'a mut [T]> {
        self.budget = self.budget.checked_sub(count * size_of::<T>()).ok_or_else(|| {
            Fault::bad_record("the record's values take too much memory")
                .hint("If that is meant, raise the limit: SET 'weir.max-record-size'.")
        })?;
        self.batch.alloc(count, filler)
    }

    fn value(&mut self, shape: &Shape, depth: usize) -> Result<Value> {
        match (shape, self.next(depth)?) {
            (Shape::Array(element), Token::Array(count)) => self.array(element, count, depth + 1),
            (Shape::Map { key, value }, Token::Map(count)) => {
                self.map(key, value, count, depth + 1)
            }
            (Shape::Row(fields), Token::Map(count)) => {
                let row = self.alloc(fields.len(), Value::NULL)?;
                self.fill_row(fields, row, count, depth + 1)?;
                Ok(Value::of_slice(row))
            }
            (_, token) => scalar::convert(token, shape),
        }
    }

    fn array(&mut self, element: &Shape, count: usize, depth: usize) -> Result<Value> {
        let items = self.alloc(count, Value::NULL)?;
        for (index, item) in items.iter_mut().enumerate() {
            *item = self.value(element, depth).map_err(|fault| fault.in_element(index))?;
        }
        Ok(Value::of_slice(items))
    }

    fn map(&mut self, key: &Shape, value: &Shape, count: usize, depth: usize) -> Result<Value> {
        let entries = self.alloc(count, [Value::NULL; 2])?;
        let identities = self.alloc(count, Identity::Other(Value::NULL))?;
        for (entry, identity) in entries.iter_mut().zip(identities.iter_mut()) {
            let token = self.next(depth)?;
            let in_entry = |fault: Fault| fault.in_field(&format!("[{token}]"));
            entry[0] = scalar::convert(token, key).map_err(in_entry)?;
            entry[1] = self.value(value, depth).map_err(in_entry)?;
            *identity = Identity::of(key, token, entry[0]);
        }
        identities.sort_unstable();
        if identities.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Fault::bad_record("a map has the same key twice")
                .hint("Keys must differ, also once they are of the declared type."));
        }
        Ok(Value::of_slice(entries))
    }

    fn fill_row(
        &mut self,
        fields: &[Field],
        row: &mut [Value],
        count: usize,
        depth: usize,
    ) -> Result<()> {
        let mut expected = 0;
        for _ in 0..count {
            let key = self.skip(depth)?;
            let Some(index) = find_field(fields, key, expected) else {
                self.skip(depth).map_err(|fault| fault.in_field(&format!("[{key}]")))?;
                continue;
            };
            let field = &fields[index];
            let value = match field.is_used {
                true => self.value(&field.shape, depth),
                false => self.skip(depth).map(|_| Value::NULL),
            };
            row[index] = value.map_err(|fault| fault.in_field(&field.name))?;
            expected = index + 1;
        }
        Ok(())
    }
}

/// Keys mostly come in the table's order, so the search starts where the last one ended.
fn find_field(fields: &[Field], key: Token, expected: usize) -> Option<usize> {
    let Token::Text(name) = key else { return None };
    (expected..fields.len()).chain(0..expected).find(|&index| fields[index].name.as_bytes() == name)
}

/// Equal for the keys that the host takes as equal, which a MAP must not have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    Bytes(&'a [u8]),
    NotANumber,
    Other(Value),
}

impl<'a> Identity<'a> {
    fn of(shape: &Shape, token: Token<'a>, key: Value) -> Self {
        match (shape, token) {
            (Shape::Text | Shape::Bytes, Token::Text(bytes) | Token::Bytes(bytes)) => {
                Self::Bytes(bytes)
            }
            (_, Token::Real(real)) if real.is_nan() => Self::NotANumber,
            _ => Self::Other(key),
        }
    }
}
