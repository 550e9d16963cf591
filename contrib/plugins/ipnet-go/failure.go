package main

// #include <weir/error.h>
import "C"

import "unsafe"

// fail stands in for weir_error_set, which is variadic and so out of cgo's reach.
func fail(failure *C.weir_error, status C.weir_status, why fault) C.weir_status {
	setCString(failure.message[:], why.message)
	setCString(failure.hint[:], why.hint)
	failure.field[0], failure.option[0], failure.is_setback = 0, 0, false
	return status
}

func setCString(target []C.char, text string) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&target[0])), len(target))
	bytes[copy(bytes[:len(bytes)-1], text)] = 0
}

// failOnPanic is deferred by a callback, whose panic would otherwise end the host's process.
func failOnPanic(failure *C.weir_error, status *C.weir_status) {
	reason := "no reason"
	switch cause := recover().(type) {
	case nil:
		return
	case error:
		reason = cause.Error()
	case string:
		reason = cause
	}
	*status = fail(failure, C.WEIR_FATAL, fault{
		"plugin ipnet panicked: " + reason,
		"This is a fault in the plugin. Tell its authors.",
	})
}
