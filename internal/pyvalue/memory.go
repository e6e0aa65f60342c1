package pyvalue

import (
	"runtime"

	"bexec/internal/fault"
)

const (
	// MaxMemory bounds what the values of a process's scripts take up in all.
	MaxMemory = 2 << 30
	// largeValue is the size from which making one value first looks at the memory in use.
	largeValue = 16 << 20
)

// Reserve fails if a new str or bytes of this size would break a limit.
func Reserve(size int) error {
	if err := checkBytes(size); err != nil || size < largeValue {
		return err
	}
	if Exceeds(MaxMemory - uint64(size)) {
		return OutOfMemory(MaxMemory)
	}
	return nil
}

// reserveItems is Reserve for a list or tuple.
func reserveItems(n int) error {
	if err := checkItems(n); err != nil {
		return err
	}
	return Reserve(n * 16)
}

// HeapSize is the bytes that the heap holds, garbage included.
func HeapSize() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// Exceeds reports whether more than limit bytes are in use. It collects the garbage before it says yes.
func Exceeds(limit uint64) bool {
	if HeapSize() <= limit {
		return false
	}
	runtime.GC()
	return HeapSize() > limit
}

// OutOfMemory is the error of a script that holds more than limit bytes.
func OutOfMemory(limit uint64) *fault.Error {
	return fault.New(fault.Kind(MemoryError.ClassName), "the script uses more than %d MiB of memory", limit>>20).
		WithHint("write results to a file as they come instead of keeping them all")
}
