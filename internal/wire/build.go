package wire

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"sync"
)

var build struct {
	once sync.Once
	id   string
}

// Build identifies the running program. Copies of one binary agree: it hashes
// the size and the first pages, which hold the linker's build id.
func Build() string {
	build.once.Do(func() {
		build.id = "unknown"
		path, _ := os.Executable()
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		hash := fnv.New64a()
		_, _ = io.CopyN(hash, file, 8<<10)
		size, _ := file.Seek(0, io.SeekEnd)
		build.id = fmt.Sprintf("%x-%x", hash.Sum64(), size)
	})
	return build.id
}
