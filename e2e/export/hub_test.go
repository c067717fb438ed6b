package export_test

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/testutil"
)

// hub stands in for one dataset on the Hugging Face Hub.
type hub struct {
	sync.Mutex
	private bool
	files   map[string]string
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Lock()
	defer h.Unlock()
	type object = map[string]any
	var asked struct {
		Private    bool
		Visibility string
		Files      []object
	}
	listed := []object{}
	for name := range h.files {
		listed = append(listed, object{"rfilename": name, "path": name, "type": "file", "size": 1, "oid": "0"})
	}
	var answer any = object{}
	switch path := r.URL.Path; {
	case path == "/api/repos/create":
		_ = json.NewDecoder(r.Body).Decode(&asked)
		if h.files == nil {
			h.files = map[string]string{}
			h.private = asked.Private || asked.Visibility == "private"
		} else {
			w.WriteHeader(http.StatusConflict)
		}
		answer = object{"url": "http://" + r.Host + "/datasets/acme/bench"}
	case strings.Contains(path, "/tree/"):
		answer = listed
	case strings.Contains(path, "/preupload/"):
		_ = json.NewDecoder(r.Body).Decode(&asked)
		for _, file := range asked.Files {
			file["uploadMode"] = "regular"
			file["shouldIgnore"] = false
		}
		answer = object{"files": asked.Files}
	case strings.Contains(path, "/commit/"):
		for lines := json.NewDecoder(bufio.NewReader(r.Body)); lines.More(); {
			var line struct {
				Key   string
				Value struct{ Path, Content string }
			}
			_ = lines.Decode(&line)
			data, _ := base64.StdEncoding.DecodeString(line.Value.Content)
			if line.Key == "file" {
				h.files[line.Value.Path] = string(data)
			} else {
				delete(h.files, line.Value.Path)
			}
		}
		answer = object{"commitUrl": fmt.Sprintf("http://%s/datasets/acme/bench/commit/1", r.Host), "commitOid": "1"}
	case strings.HasPrefix(path, "/api/datasets/acme/bench"):
		answer = object{"id": "acme/bench", "private": h.private, "siblings": listed, "sha": "1"}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func TestPublishingToTheHub(t *testing.T) {
	testutil.NeedProgram(t, "hf")
	site := &hub{}
	server := httptest.NewServer(site)
	defer server.Close()
	for name, value := range map[string]string{
		"HF_ENDPOINT": server.URL, "HF_TOKEN": "dummy", "HF_HOME": t.TempDir(), "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1",
	} {
		t.Setenv(name, value)
	}
	master, tasks := sample(t)
	opts := publishing(t, master, tasks)
	opts.To = "hf://acme/bench"
	_, err := export.Publish(t.Context(), opts)
	check(t, err)
	if !site.private || !strings.Contains(site.files["README.md"], `load_dataset("acme/bench"`) || site.files["data/2026-04.parquet"] == "" {
		t.Fatalf("private is %v, with %d files", site.private, len(site.files))
	}

	site.private = false
	opts.Subset = "lite"
	_, err = export.Publish(t.Context(), opts)
	wantError(t, err, "is public on the Hub, and nothing was sent")
	opts.Public = true
	_, err = export.Publish(t.Context(), opts)
	check(t, err)
	for name := range site.files {
		if strings.Contains(name, "2026-04") {
			t.Errorf("%s is left over", name)
		}
	}

	site.files = map[string]string{"data/train.csv": "theirs"}
	_, err = export.Publish(t.Context(), opts)
	wantError(t, err, "holds another dataset")
}
