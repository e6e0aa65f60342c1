package reader

import (
	"testing"
)

func FuzzParseFeed(f *testing.F) {
	f.Add(`<rss><channel><title>T</title><item><title>A</title><link>/a</link><description>&lt;p>x</description></item></channel></rss>`)
	f.Add(`<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="a"/><content type="xhtml"><p>x</p></content></entry></feed>`)
	f.Add(`{"version":"https://jsonfeed.org/version/1","items":[{"url":"/a","content_text":"x"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseFeed(text, "http://a.test/feed"); err == nil && parsed == nil {
			t.Error("neither a feed nor an error")
		}
	})
}
