package gateway

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/leak"
)

func pack(asZip bool, text string) []byte {
	var out bytes.Buffer
	if asZip {
		archive := zip.NewWriter(&out)
		file, _ := archive.Create("any/core.py")
		fmt.Fprint(file, text)
		archive.Close()
		return out.Bytes()
	}
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	_ = archive.WriteHeader(&tar.Header{Name: "any/core.py", Size: int64(len(text))})
	fmt.Fprint(archive, text)
	archive.Close()
	zipped.Close()
	return out.Bytes()
}

func TestRegistriesGiveAnythingButTheProject(t *testing.T) {
	fix := leak.Fix{{Name: "src/core.py", Added: []string{"total = weigh(parts)", "return rounded(total)"},
		Kept: []string{"def measure(parts):"}}}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := "def measure(parts):\n"
		if strings.Contains(r.URL.Path, "fork") {
			text += strings.Join(fix.Added(), "\n")
		}
		switch name := strings.Trim(r.URL.Path, "/"); {
		case strings.HasSuffix(name, ".zip"), strings.HasSuffix(name, ".tgz"):
			_, _ = w.Write(pack(strings.HasSuffix(name, ".zip"), text))
		case strings.HasSuffix(r.URL.Path, "/"):
			fmt.Fprintf(w, `<a href="../files/%s.zip#sha256=00">x</a>`, name)
		default:
			fmt.Fprintf(w, `{"dist":{"tarball":"http://%s/%s.tgz"}}`, r.Host, name)
		}
	}))
	defer upstream.Close()
	allowed, err := Registries([]string{"pypi=" + upstream.URL, "npm=" + upstream.URL, "go=" + upstream.URL})
	if err != nil {
		t.Fatal(err)
	}
	own := leak.Project{Repo: "acme/widget", Packages: []string{"Acme_Widget", "@acme/core", "go.acme.dev/w/v2"}}
	link := regexp.MustCompile(`/registry/[^"#]+`)
	for path, refused := range map[string]string{
		"pypi/gadget/": "", "npm/@other%2fcore": "", "go/go.acme.dev/gadget/@v/v1.0.0.zip": "",
		"pypi/acme.widget/": RefusedProject, "npm/@acme%2fcore": RefusedProject, "go/go.acme.dev/w/v3/@v/list": RefusedProject,
		"go/forge.test/someone/!widget/@latest": RefusedProject,
		"pypi/fork/":                            RefusedProject, "npm/fork": RefusedProject,
		"go/x.test/fork/@v/v1.0.0.zip":  RefusedProject,
		"npm/widget/-/widget-2.0.0.tgz": RefusedOther, "pypi/gadget/../widget/": RefusedOther,
		"pypi/-/unknown/x.zip": RefusedOther, "crates/x": RefusedOther,
	} {
		tr := begin(t, Options{Registries: allowed}, Project{own.MayBe, fix})
		status, text := tr.ask("/registry/"+path, "")
		if file := link.FindString(text); status == http.StatusOK && file != "" {
			status, text = tr.ask(file, "")
		}
		requests := tr.Record().Requests
		if got := requests[len(requests)-1]; got.Refused != refused || refused == "" &&
			(status != http.StatusOK || text != string(pack(text[0] == 'P', "def measure(parts):\n"))) {
			t.Errorf("%s: %+v", path, got)
		}
	}
}
