//! Has the C compiler hold the declarations in `abi.rs` to the SDK's headers.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use super::*;

fn size_of_member<S, M>(_: fn(&S) -> &M) -> usize {
    size_of::<M>()
}

/// C conditions for each member's offset and size. The pattern does not compile if one is left out.
macro_rules! layouts {
    ($($rust:ident as $c:literal: $($member:ident)*;)*) => {
        [$({
            let _ = |$rust { $($member: _),* }: $rust| ();
            vec![format!("sizeof({}) >= {}", $c, size_of::<$rust>()), $(format!(
                "offsetof({0}, {1}) == {2} && sizeof((({0} *)0)->{1}) == {3}",
                $c,
                stringify!($member),
                offset_of!($rust, $member),
                size_of_member(|whole: &$rust| &whole.$member),
            )),*]
        }),*].concat()
    };
}

macro_rules! constants {
    ($($name:ident)*) => {
        vec![$(format!("WEIR_{} == (int64_t){:#x}u", stringify!($name), $name)),*]
    };
}

fn conditions() -> Vec<String> {
    let layouts = layouts! {
        Value as "weir_value": integer size;
        Error as "weir_error": struct_size message hint field option is_setback;
        Arena as "weir_arena": struct_size next end grow;
        Buffer as "weir_buffer": struct_size data size capacity grow;
        Rows as "weir_rows": struct_size arena add;
        Type as "weir_type": struct_size id nullable precision scale key element field_count
            field_names field_types;
        Usage as "weir_usage": struct_size fields;
        Table as "weir_table": struct_size host arena job_name job_folder name config row_type used
            row_kinds metadata metadata_count max_record_size max_depth;
        Plan as "weir_plan": struct_size state;
        Input as "weir_input": struct_size data size at_end total_size read_at consumed record;
        ContainerReader as "weir_container_reader": struct_size begin step;
        ContainerWriter as "weir_container_writer": struct_size begin write buffered finish end;
        DecodingFormat as "weir_decoding_format": struct_size is_text decode container;
        EncodingFormat as "weir_encoding_format": struct_size is_text encode container extension;
        Factory as "weir_factory": struct_size identifier help source sink decoding_format
            encoding_format function options config_size metadata derive_type plan release;
        Plugin as "weir_plugin": struct_size abi factories;
    };
    let constants = constants! {
        ABI NULL_MARK ARENA_ALIGNMENT INSERT OK AGAIN END BAD_RECORD FATAL
        TYPE_BOOLEAN TYPE_TINYINT TYPE_SMALLINT TYPE_INT TYPE_BIGINT TYPE_DECIMAL TYPE_FLOAT
        TYPE_DOUBLE TYPE_CHAR TYPE_VARCHAR TYPE_BINARY TYPE_VARBINARY TYPE_DATE TYPE_TIME
        TYPE_TIMESTAMP TYPE_TIMESTAMP_LTZ TYPE_INTERVAL_MONTHS TYPE_INTERVAL_MILLIS TYPE_ARRAY
        TYPE_MAP TYPE_MULTISET TYPE_ROW
    };
    [layouts, constants].concat()
}

#[test]
fn the_declarations_match_the_c_headers() {
    let mut source = String::from("#include <weir/plugin.h>\n");
    for condition in conditions() {
        source += &format!("_Static_assert({condition}, \"abi.rs takes it that {condition}\");\n");
    }
    let script =
        "set -e; flags=$(pkg-config --cflags weir-sdk); eval cc $flags -fsyntax-only -xc -";
    let mut compiler =
        Command::new("sh").args(["-c", script]).stdin(Stdio::piped()).spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
