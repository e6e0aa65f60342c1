package session

import (
	"context"
	"log"
	"path/filepath"

	"bexec/internal/page"
)

// continueRefs keeps a ref from before a browser or the daemon was lost from naming an element after it.
func (s *Session) continueRefs(pages *page.Context) {
	kept, _ := readSticky(filepath.Join(s.Home().SessionDir(s.Name), stickyFile)) // Join has reported any error
	pages.ContinueRefs(kept.Refs, func(upTo int) {
		if _, err := updateSticky(context.Background(), s.Home(), s.Name, func(k *sticky) { k.Refs = upTo }); err != nil {
			log.Printf("session %q: %v", s.Name, err)
		}
	})
}
