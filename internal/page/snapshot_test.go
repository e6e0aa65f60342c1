package page

import (
	"fmt"
	"strings"
	"testing"

	"bexec/internal/page/outline"
)

func productCards(n int) string {
	var b strings.Builder
	b.WriteString(`<!doctype html><title>Shop</title><style>.card { border: 1px solid } button { cursor: pointer }</style><main>`)
	for i := range n {
		fmt.Fprintf(&b, `<article class=card><img alt="Photo %[1]d"><h3><a href="/p/%[1]d">Product %[1]d</a></h3><p>All about product %[1]d</p>
			<div><span>$%[1]d.99</span></div><label>Quantity <input type=number value=1></label><button>Add to cart</button></article>`, i)
	}
	return b.String()
}

func BenchmarkSnapshot(b *testing.B) {
	for _, cards := range []int{1, 1000, 10000} {
		ctx, tab := openPage(b, map[string]string{"/": productCards(cards)})
		take := func(b *testing.B) {
			nodes, err := tab.Main().Snapshot(ctx, SnapshotOptions{Interactive: true})
			if err != nil || len(outline.Lines(nodes)) != 3*cards {
				b.Fatal(len(nodes), err)
			}
		}
		b.Run(fmt.Sprint("again/", cards), func(b *testing.B) {
			for b.Loop() {
				take(b)
			}
		})
		b.Run(fmt.Sprint("first/", cards), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				if _, err := tab.Reload(ctx, 0); err != nil {
					b.Fatal(err)
				} else if err := tab.Main().InWorld(ctx, func(w *World) error {
					return w.Call(ctx, "() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))", nil)
				}); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
				take(b)
			}
		})
	}
}
