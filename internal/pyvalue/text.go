package pyvalue

import (
	"sort"
	"sync"
	"unicode/utf8"
	"unsafe"
)

const (
	// shortText is the size up to which counting beats a look-up.
	shortText = 128
	// markEvery is the number of code points between two marks of a textIndex.
	markEvery = 32
)

// textIndex finds code points in one long string, and so in any slice of it.
type textIndex struct {
	text  string
	count int
	// marks holds the byte offset of every markEvery-th code point; it is empty while all is ASCII.
	marks []int32
	// worth decides which index is dropped first: it grows with size and with recent use.
	worth int
}

// textIndexes remembers a few strings, so that a loop over a long one is linear
// whatever shorter ones it handles on the way.
var textIndexes struct {
	sync.Mutex
	entries [16]textIndex
	// dropped is the worth of the index that was dropped last.
	dropped int
}

// indexOf returns an index whose text holds s at byte offset base. The caller holds the lock.
func indexOf(s string) (index *textIndex, base int) {
	start := uintptr(unsafe.Pointer(unsafe.StringData(s)))
	least := &textIndexes.entries[0]
	for i := range textIndexes.entries {
		e := &textIndexes.entries[i]
		offset := start - uintptr(unsafe.Pointer(unsafe.StringData(e.text)))
		if offset < uintptr(len(e.text)) && (offset == 0 || int(offset)+len(s) <= len(e.text)) {
			index, base = e, int(offset)
			break
		} else if e.worth < least.worth {
			least = e
		}
	}
	if index == nil {
		textIndexes.dropped = least.worth
		index, *least = least, textIndex{}
	}
	if len(s) > len(index.text) {
		index.extend(s)
	}
	index.worth = textIndexes.dropped + len(index.text)
	return index, base
}

// extend indexes s, of which the text so far is a prefix.
func (index *textIndex) extend(s string) {
	known := len(index.text)
	index.text = s
	if len(index.marks) == 0 {
		if isASCII(s[known:]) {
			index.count = len(s)
			return
		}
		known, index.count, index.marks = 0, 0, make([]int32, 0, len(s)/markEvery+1)
	}
	for offset := range s[known:] {
		if index.count%markEvery == 0 {
			index.marks = append(index.marks, int32(known+offset))
		}
		index.count++
	}
}

func (index *textIndex) runesBefore(offset int) int {
	switch {
	case len(index.marks) == 0 || offset == 0:
		return offset
	case offset == len(index.text):
		return index.count
	}
	mark := sort.Search(len(index.marks), func(i int) bool { return int(index.marks[i]) > offset }) - 1
	return mark*markEvery + utf8.RuneCountInString(index.text[index.marks[mark]:offset])
}

func (index *textIndex) offsetOf(i int) int {
	switch {
	case i >= index.count:
		return len(index.text)
	case len(index.marks) == 0:
		return i
	}
	mark := int(index.marks[i/markEvery])
	return mark + skipRunes(index.text[mark:], i%markEvery)
}

func skipRunes(s string, n int) int {
	for offset := range s {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(s)
}

func isASCII(s string) bool {
	for ; len(s) >= 8; s = s[8:] {
		if (s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7])&0x80 != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// RuneLen is Python's len(s). Repeated calls on one long string, or on slices of
// it, take next to no time, as do those of ByteOffset and RuneOffset.
func RuneLen(s string) int { return RuneOffset(s, len(s)) }

// ByteOffset returns where code point i (not negative) starts, or len(s) if there is none.
func ByteOffset(s string, i int) int {
	switch {
	case i >= len(s):
		return len(s)
	case i <= shortText:
		return skipRunes(s, i)
	}
	textIndexes.Lock()
	defer textIndexes.Unlock()
	index, base := indexOf(s)
	return min(index.offsetOf(index.runesBefore(base)+i)-base, len(s))
}

// RuneOffset returns how many code points come before the byte at offset.
func RuneOffset(s string, offset int) int {
	if offset <= shortText {
		return utf8.RuneCountInString(s[:offset])
	}
	textIndexes.Lock()
	defer textIndexes.Unlock()
	index, base := indexOf(s)
	return index.runesBefore(base+offset) - index.runesBefore(base)
}
