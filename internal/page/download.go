package page

import "bexec/cdpconn"

type downloads struct{}

func (c *Context) catchDownloads() {}

func (b *Browser) onDownload(cdpconn.Event) {}
