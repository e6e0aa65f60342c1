package page

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/page"

	"bexec/internal/fault"
)

// PDFOptions says how to print.
type PDFOptions struct {
	// Paper is Letter, Legal, Tabloid, A3, A4 or A5. A page's own @page size comes first.
	Paper                 string
	Landscape, Background bool
}

// PDF prints the tab's page.
func (t *Tab) PDF(ctx context.Context, o PDFOptions) ([]byte, error) {
	inches, known := map[string][2]float64{
		"letter": {8.5, 11}, "legal": {8.5, 14}, "tabloid": {11, 17}, "a3": {11.69, 16.54}, "a4": {8.27, 11.69}, "a5": {5.83, 8.27},
	}[strings.ToLower(o.Paper)]
	if !known {
		return nil, fault.New(fault.Value, "there is no paper size %q", o.Paper).WithHint("choose Letter, Legal, Tabloid, A3, A4 or A5")
	}
	if err := t.Err(); err != nil {
		return nil, err
	}
	var printed page.PrintToPDFResult
	err := t.awaitPatiently(ctx, t.Session.Send(page.CommandPrintToPDF, page.PrintToPDFParams{
		PaperWidth: inches[0], PaperHeight: inches[1], Landscape: &o.Landscape, PrintBackground: &o.Background, PreferCSSPageSize: new(true),
	}), &printed)
	return printed.Data, err
}
