package pyvalue

import (
	"runtime"
	"runtime/metrics"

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
	if heapMetric("/memory/classes/heap/objects:bytes")+uint64(size) <= MaxMemory {
		return nil
	}
	if runtime.GC(); LiveMemory()+uint64(size) > MaxMemory {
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

// LiveMemory is what the last collection found in use, in bytes.
func LiveMemory() uint64 { return heapMetric("/gc/heap/live:bytes") }

func heapMetric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// OutOfMemory is the error of a script that holds more than limit bytes.
func OutOfMemory(limit uint64) *fault.Error {
	return fault.New(fault.Kind(MemoryError.ClassName), "the script uses more than %d MiB of memory", limit>>20).
		WithHint("write results to a file as they come instead of keeping them all")
}
