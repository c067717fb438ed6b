package forge

import (
	"net/http"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
)

// page is a response that the server can confirm with a 304.
type page struct {
	ETag, Link, NextPage string
	Body                 []byte
}

func (t *transport) pagePath(request *http.Request) string {
	return filepath.Join(t.dir, cache.Key(request.URL.String())+".page")
}

func isKept(request *http.Request) bool {
	return request.Method == http.MethodGet && request.Header.Get("Cache-Control") != "no-store"
}

// recall makes request conditional if there is a page for it.
func (t *transport) recall(request *http.Request) page {
	kept, _, _ := disk.ReadRecord[page](t.pagePath(request)) // Most requests are new.
	if !isKept(request) || kept.ETag == "" {
		return page{}
	}
	request.Header.Set("If-None-Match", kept.ETag)
	return kept
}

// remember turns a 304 into the page that was kept, and keeps a new page. It
// returns the body to use.
func (t *transport) remember(request *http.Request, response *http.Response, body []byte, kept page) []byte {
	header := response.Header
	if response.StatusCode == http.StatusNotModified && kept.ETag != "" {
		response.StatusCode = http.StatusOK
		header.Set("Link", kept.Link)
		header.Set("X-Next-Page", kept.NextPage)
		return kept.Body
	}
	fresh := page{header.Get("Etag"), header.Get("Link"), header.Get("X-Next-Page"), body}
	isJSON := strings.Contains(header.Get("Content-Type"), "json")
	if isKept(request) && response.StatusCode == http.StatusOK && fresh.ETag != "" && isJSON {
		_ = disk.WriteRecord(t.pagePath(request), fresh) // If this fails, the page is only fetched again.
	}
	return body
}
