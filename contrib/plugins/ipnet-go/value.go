package main

// #include <weir/memory.h>
import "C"

import "unsafe"

// cgo shows a union as bare bytes, so these are two rows of the table in <weir/value.h>.
type (
	integerValue struct{ integer, _ int64 }
	textValue    struct {
		bytes *byte
		size  int64
	}
)

func intOf(value *C.weir_value) int {
	return int((*integerValue)(unsafe.Pointer(value)).integer)
}

// textOf copies, since the host's bytes are only borrowed and Go may keep a string for ever.
func textOf(value *C.weir_value) string {
	text := (*textValue)(unsafe.Pointer(value))
	return string(unsafe.Slice(text.bytes, text.size))
}

// setText copies the text into the host's arena. It is false when memory is out.
func setText(value *C.weir_value, text []byte, arena *C.weir_arena) bool {
	bytes := (*byte)(C.weir_alloc(arena, C.size_t(len(text))))
	if bytes == nil {
		return false
	}
	copy(unsafe.Slice(bytes, len(text)), text)
	*(*textValue)(unsafe.Pointer(value)) = textValue{bytes, int64(len(text))}
	return true
}
