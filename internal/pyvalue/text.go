package pyvalue

import (
	"math/bits"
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

// textIndex finds code points in one long string.
type textIndex struct {
	text  string
	count int
	// marks holds the byte offset of every markEvery-th code point; nil for ASCII.
	marks []int32
}

// textIndexes remembers the latest few strings of each order of size, so that a
// loop over a long string is linear whatever shorter ones it handles on the way.
var textIndexes struct {
	sync.Mutex
	bySize [64][8]*textIndex
}

func indexOf(s string) *textIndex {
	textIndexes.Lock()
	defer textIndexes.Unlock()
	recent := &textIndexes.bySize[bits.Len(uint(len(s)))]
	at := len(recent) - 1
	var found *textIndex
	for i, index := range recent {
		if index != nil && len(index.text) == len(s) && unsafe.StringData(index.text) == unsafe.StringData(s) {
			at, found = i, index
			break
		}
	}
	if found == nil {
		found = newTextIndex(s)
	}
	copy(recent[1:at+1], recent[:at])
	recent[0] = found
	return found
}

func newTextIndex(s string) *textIndex {
	if isASCII(s) {
		return &textIndex{text: s, count: len(s)}
	}
	index := &textIndex{text: s, marks: make([]int32, 0, len(s)/markEvery+1)}
	for offset := range s {
		if index.count%markEvery == 0 {
			index.marks = append(index.marks, int32(offset))
		}
		index.count++
	}
	return index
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

// RuneLen is Python's len(s). Repeated calls on one long string take constant
// time, as do those of ByteOffset and RuneOffset.
func RuneLen(s string) int {
	if len(s) <= shortText {
		return utf8.RuneCountInString(s)
	}
	return indexOf(s).count
}

// ByteOffset returns where code point i (not negative) starts, or len(s) if there is none.
func ByteOffset(s string, i int) int {
	if i >= len(s) {
		return len(s)
	}
	offset := 0
	if i > shortText {
		index := indexOf(s)
		switch {
		case i >= index.count:
			return len(s)
		case index.marks == nil:
			return i
		}
		offset, i = int(index.marks[i/markEvery]), i%markEvery
	}
	for at := range s[offset:] {
		if i == 0 {
			return offset + at
		}
		i--
	}
	return len(s)
}

// RuneOffset returns how many code points come before the byte at offset.
func RuneOffset(s string, offset int) int {
	if offset <= shortText {
		return utf8.RuneCountInString(s[:offset])
	}
	marks := indexOf(s).marks
	if marks == nil {
		return offset
	}
	mark := sort.Search(len(marks), func(i int) bool { return int(marks[i]) > offset }) - 1
	return mark*markEvery + utf8.RuneCountInString(s[marks[mark]:offset])
}
