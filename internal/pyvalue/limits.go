package pyvalue

// The limits on single values.
const (
	// MaxBytes bounds a str or bytes.
	MaxBytes = 1 << 30
	// MaxItems bounds a list or tuple.
	MaxItems = 1 << 26
	// MaxDepth bounds nested calls, and the nesting of values that are compared, printed or parsed.
	MaxDepth = 1000
)

func checkItems(n int) error {
	if n > MaxItems || n < 0 {
		return Errorf(MemoryError, "a list may hold %d items", MaxItems).WithHint("work through the data in pieces, with a loop or a generator")
	}
	return nil
}

func checkBytes(n int) error {
	if n > MaxBytes || n < 0 {
		return Errorf(MemoryError, "a string may hold %d MiB", MaxBytes>>20).WithHint("write the data to a file in pieces")
	}
	return nil
}

func tooDeep(doing string) error {
	return Errorf(RecursionError, "maximum recursion depth exceeded %s", doing)
}

// maxDigits is CPython's bound on the decimal digits of an int read from text.
const maxDigits = 4300

func tooManyDigits() error {
	return Errorf(ValueError, "Exceeds the limit (%d digits) for integer string conversion", maxDigits)
}
