package image_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/task"
)

func TestAnImageKeepsNoSnapshotWithContentsOfTheFix(t *testing.T) {
	withModule := seal.Record{Submodules: map[string]string{"commit": "tree"}}
	for _, c := range []struct {
		record seal.Record
		patch  string
		kept   bool
	}{
		{withModule, "+return 1\n", true},
		{withModule, "+Subproject commit 1234\n", false},
		{seal.Record{LargeFiles: []string{"sum"}}, "+oid sha256:1234\n", false},
		{seal.Record{}, "GIT binary patch\n", true},
	} {
		bundle := image.Bundle{Task: task.Task{TestPatch: c.patch}, Base: &image.Base{Record: c.record}}
		read, err := image.ReadBundle(bytes.NewReader(bundle.ForGrading().Bytes()))
		if err != nil || bundle.MayKeepBase() != c.kept || (read.Base == nil) != c.kept {
			t.Errorf("%q: the image keeps it: %v; the script has %v; %v", c.patch, bundle.MayKeepBase(), read.Base, err)
		}
	}
}

func TestNetworkSettingsReachABuildAndLeaveNoFile(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("a build runs as root, and writes to /run")
	}
	home := t.TempDir()
	for name, text := range map[string]string{"ca.pem": "certificate", ".npmrc": "registry=https://npm.example\n//npm.example/:_authToken=dummy\n"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, pair := range os.Environ() { // Joining sets variables of this process.
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	for name, value := range map[string]string{"HOME": home, "SSL_CERT_FILE": home + "/ca.pem", "PIP_INDEX_URL": "https://pypi.example", "NPM_CONFIG_USERCONFIG": ""} {
		t.Setenv(name, value)
	}
	relay, server, err := image.ServeNetwork(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	t.Setenv("PIP_INDEX_URL", "")
	t.Setenv(image.RelayVariable, relay+"x")
	if _, err := image.JoinNetwork(t.Context()); err == nil {
		t.Error("a wrong address gets the settings")
	}
	t.Setenv(image.RelayVariable, relay)
	leave, err := image.JoinNetwork(t.Context())
	certificate, _ := os.ReadFile(os.Getenv("SSL_CERT_FILE"))
	npmrc, _ := os.ReadFile(os.Getenv("NPM_CONFIG_USERCONFIG"))
	if err != nil || string(certificate) != "certificate" || os.Getenv("PIP_INDEX_URL") != "https://pypi.example" || strings.TrimSpace(string(npmrc)) != "registry=https://npm.example" {
		t.Errorf("got %q, %q, %q, %v", certificate, os.Getenv("PIP_INDEX_URL"), npmrc, err)
	}
	if err := leave(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(os.Getenv("SSL_CERT_FILE")); err == nil {
		t.Error("the certificates stay")
	}
}
