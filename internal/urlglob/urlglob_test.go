package urlglob

import "testing"

func TestMatch(t *testing.T) {
	const url = "https://a.test/api/items?page=2"
	for pattern, want := range map[string]bool{
		"**/api/**": true, "*/items?page=*": true, "/api/*": true, "/api/": true, url: true, "*": true,
		"**/items": false, "https://a.test/": false, "**/item??page=2": false, "http://*": false, "*2*2": false,
	} {
		if Match(pattern, url) != want {
			t.Errorf("%q: want %v", pattern, want)
		}
	}
}
