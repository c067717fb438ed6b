package git

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

func TestMirrorPublicSendsNoCredentials(t *testing.T) {
	var signed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			signed.Store(true)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_TERMINAL_PROMPT", "0")
	t.Setenv("no_proxy", "127.0.0.1")
	if err := os.WriteFile(filepath.Join(home, ".netrc"), []byte("machine 127.0.0.1 login ann password dummy\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "mirror")
	if err := MirrorPublic(t.Context(), server.URL+"/a.git", dir); err == nil || signed.Load() {
		t.Errorf("MirrorPublic gave %v, and sent credentials: %v", err, signed.Load())
	}
	if err := Mirror(t.Context(), server.URL+"/a.git", dir); err == nil || !signed.Load() {
		t.Errorf("Mirror gave %v, and sent credentials: %v", err, signed.Load())
	}
}
