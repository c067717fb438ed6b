package testbed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/task"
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

func TestNamedCredentialsBecomeSecrets(t *testing.T) {
	t.Setenv("DEPLOY_KEY", "from-variable")
	file := filepath.Join(t.TempDir(), "npmrc")
	if err := os.WriteFile(file, []byte("//registry.example/:_authToken=from-the-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := readCredentials(task.Credentials{Env: []string{"DEPLOY_KEY"}, Files: []string{file}})
	if got := redact("from-variable, from-the-file, from-elsewhere", c.secrets); err != nil || got != "***, ***, from-elsewhere" {
		t.Errorf("%q, %v", got, err)
	}
	for _, missing := range []task.Credentials{{Env: []string{"FIXMINE_NOT_SET"}}, {Files: []string{file + ".gone"}}} {
		if _, err := readCredentials(missing); err == nil {
			t.Errorf("%+v is accepted", missing)
		}
	}
}

func TestSomeNamesTheFirstFive(t *testing.T) {
	if got := Some(strings.Fields("g f e d c b a")); got != `"a" "b" "c" "d" "e" and 2 more` {
		t.Error(got)
	}
}
