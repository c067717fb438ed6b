package testbed

import (
	"strings"
	"testing"
)

func TestLogsLoseRegistryCredentials(t *testing.T) {
	env := []string{"PIP_INDEX_URL=https://reader:s3cret%21pass@registry.example/simple", "HTTPS_PROXY=proxytoken@proxy.example:80", "UV_INDEX_X_PASSWORD=hunter22"}
	got := redact("GET https://a:b@registry.example with s3cret!pass, cmVhZGVyOnMzY3JldCFwYXNz, proxytoken and hunter22", secrets(env))
	if want := "GET https://registry.example with ***, ***, *** and ***"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAnExcerptKeepsBothEnds(t *testing.T) {
	var e Excerpt
	for _, text := range []string{"first", strings.Repeat("x", 10<<20), "last"} {
		_, _ = e.Write([]byte(text))
	}
	if got := e.String(); !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || !strings.Contains(got, "bytes left out") || len(got) > 3*excerptSize+100 {
		t.Errorf("kept %d bytes", len(got))
	}
}
