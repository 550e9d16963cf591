// The weir plugin ipnet, with the function IP_NETWORK.
//
// cgo does not let C keep a pointer to Go's memory, so all that the host is given here is in C's.
package main

/*
#cgo pkg-config: weir-sdk
#include <stdlib.h>
#include <weir/plugin.h>

// Go has no const, and an exported function must match its declaration.
typedef const weir_plugin const_plugin;
typedef const weir_value const_value;

weir_status ipNetwork(void *, const_value *, weir_value *, weir_arena *, weir_error *);
*/
import "C"

import (
	"sync"
	"unsafe"
)

// declarations is all that the entry gives, in one allocation that is never freed.
type declarations struct {
	plugin    C.weir_plugin
	factories [2]*C.weir_factory // ended by nil
	factory   C.weir_factory
	function  C.weir_function
}

var (
	declareOnce sync.Once
	plugin      *C.weir_plugin
)

//export weir_plugin_entry
func weir_plugin_entry() *C.const_plugin {
	declareOnce.Do(func() { plugin = declare() })
	return plugin
}

func declare() *C.weir_plugin {
	all := (*declarations)(C.calloc(1, C.size_t(unsafe.Sizeof(declarations{}))))
	if all == nil {
		return nil
	}
	all.function = C.weir_function{
		struct_size: C.sizeof_weir_function,
		signatures:  C.CString("(address STRING, ipv4_bits INT, ipv6_bits INT) -> STRING"),
		scalar:      (*C.weir_scalar_callback)(C.ipNetwork),
	}
	all.factory = C.weir_factory{
		struct_size: C.sizeof_weir_factory,
		identifier:  C.CString("IP_NETWORK"),
		help:        C.CString("The network that an IP address is in, such as 192.0.2.0/24."),
		function:    &all.function,
	}
	all.factories[0] = &all.factory
	all.plugin = C.weir_plugin{
		struct_size: C.sizeof_weir_plugin,
		abi:         C.WEIR_ABI,
		factories:   &all.factories[0],
	}
	return &all.plugin
}

// ipNetwork is called by all tasks at once, and never with a NULL.
//
//export ipNetwork
func ipNetwork(_ unsafe.Pointer, arguments *C.const_value, result *C.weir_value,
	arena *C.weir_arena, failure *C.weir_error) (status C.weir_status) {
	defer failOnPanic(failure, &status)

	given := unsafe.Slice(arguments, 3)
	network, bad := networkOf(textOf(&given[0]), intOf(&given[1]), intOf(&given[2]))
	if bad != nil {
		return fail(failure, C.WEIR_BAD_RECORD, *bad)
	}
	var room [len("ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff/128")]byte
	if !setText(result, network.AppendTo(room[:0]), arena) {
		return fail(failure, C.WEIR_FATAL, fault{message: "out of memory"})
	}
	return C.WEIR_OK
}

// A c-shared library must have one, and never runs it.
func main() {}
