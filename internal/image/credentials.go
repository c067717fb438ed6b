package image

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/fixmine/fixmine/internal/language/java"
)

// credential matches a login in an address, a setting with a secret's name, and a client's key.
var credential = regexp.MustCompile(
	`(?i)https?://[^/\s]+@|\w:[^/\s@]+@\w|(?:password|token|secret)\w*["']?[ \t]*[=:][ \t]*\S|PRIVATE KEY-----`)

// HasCredentials reports whether the settings that [ServeNetwork] offers hold any.
func HasCredentials(ctx context.Context) bool {
	settings := gather(ctx)
	for name, value := range settings.Env {
		if credential.MatchString(name + "=" + value) {
			return true
		}
	}
	delete(settings.Files, java.TrustStoreVariable)
	files := slices.AppendSeq(slices.Collect(maps.Values(settings.Files)), maps.Values(settings.Home))
	return slices.ContainsFunc(files, func(data []byte) bool {
		if bytes.Contains(data, []byte("-----BEGIN CERTIFICATE")) { // Its letters can spell anything.
			return bytes.Contains(data, []byte("PRIVATE KEY-----"))
		}
		return credential.Match(data)
	})
}
