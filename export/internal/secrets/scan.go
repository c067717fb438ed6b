// Package secrets searches a dataset with the gitleaks program.
package secrets

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
)

// CheckScanner fails where there is none.
func CheckScanner() error {
	if _, err := exec.LookPath("gitleaks"); err != nil {
		return errors.New("gitleaks is not on PATH, so secrets cannot be looked for; run `go install github.com/zricethezav/gitleaks/v8@latest`, or pass --no-scan")
	}
	return nil
}

// Scan returns a line for each secret in the dataset in dir that the master's allow-list
// lacks. No line has the secret itself. temp is a directory to make and work in.
func Scan(ctx context.Context, dir, master, temp string) ([]string, error) {
	allowed, err := readAllowed(master)
	if err != nil {
		return nil, err
	}
	files := filepath.Join(temp, "files")
	report := filepath.Join(temp, "report.json")
	if err := os.MkdirAll(files, 0o700); err != nil {
		return nil, err
	}
	places, err := layOut(ctx, dir, files)
	if err != nil {
		return nil, err
	}
	// A comment in the code cannot allow a secret: the code is not the publisher's word.
	cmd := exec.CommandContext(ctx, "gitleaks", "dir", ".", "--ignore-gitleaks-allow", "--exit-code=0", "--no-banner", "--no-color", "--log-level=error", "--report-format=json", "--report-path="+report)
	cmd.Dir = files
	if path := os.Getenv("GITLEAKS_CONFIG"); path != "" {
		path, _ = filepath.Abs(path)
		cmd.Env = append(os.Environ(), "GITLEAKS_CONFIG="+path)
	}
	said, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var leaks []leak
	if err == nil {
		leaks, err = readReport(report)
	}
	if err != nil {
		return nil, fmt.Errorf("gitleaks did not finish: %w: %.300s; it must be release 8.19 or later", err, bytes.TrimSpace(said))
	}
	found := map[string][]string{}
	for _, leak := range leaks {
		secret := []byte(leak.Secret)
		if len(secret) == 0 { // The rule goes by the file's name, as for a key store.
			if secret, err = os.ReadFile(filepath.Join(files, leak.File)); err != nil {
				return nil, err
			}
		}
		sum := sha256.Sum256(secret)
		folder, name, _ := strings.Cut(filepath.ToSlash(leak.File), "/")
		if id := fmt.Sprintf("%.8x", sum); !allowed[id] {
			found[id] = append(found[id], fmt.Sprintf("%s in %s: %s:%d", leak.RuleID, places[folder], name, leak.StartLine))
		}
	}
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(found)) {
		if lines = append(lines, id+"  "+slices.Min(found[id])); len(found[id]) > 1 {
			lines[len(lines)-1] += fmt.Sprintf(", and %d more", len(found[id])-1)
		}
	}
	return lines, nil
}

// leak is one finding in the report of gitleaks.
type leak struct {
	RuleID, Secret, File string
	StartLine            int
}

func readReport(path string) (leaks []leak, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &leaks)
	return leaks, err
}

// layOut writes all of a dataset's text as files, each version of a snapshot's file once.
// It returns what each of the directories in to stands for.
func layOut(ctx context.Context, dir, to string) (places map[string]string, err error) {
	d, err := dataset.Open(dir)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	root, err := os.OpenRoot(to)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	places = map[string]string{}
	writerFor := func(place string) func(name string, data []byte) error {
		folder := fmt.Sprint(len(places))
		places[folder] = place
		return func(name string, data []byte) error {
			path := filepath.Join(folder, name)
			if err := root.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return err
			}
			return root.WriteFile(path, data, 0o600)
		}
	}
	manifest := d.Manifest
	manifest.Files = nil // Hashes look like keys.
	text, _ := json.MarshalIndent(manifest, "", " ")
	if err := writerFor("the dataset")("manifest.json", text); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for t, err := range d.Tasks() {
		if err != nil {
			return nil, err
		}
		write := writerFor("the task " + t.InstanceID)
		columns := map[string][]byte{}
		for column, text := range dataset.Texts(t) {
			if column.Name == "patch" || column.Name == "test_patch" { // Without the signs, a key reads as it does in its file.
				text = strings.NewReplacer("\n+", "\n", "\n-", "\n", "\n ", "\n").Replace(text)
			}
			columns[column.Name] = append(append(columns[column.Name], text...), '\n')
		}
		for _, name := range []string{"problem_statement", "hints_text", "patch", "test_patch", "environment", "interface", "evidence", "issue_urls", "FAIL_TO_PASS", "PASS_TO_PASS"} {
			key := string(name[0]) + fmt.Sprint(sha256.Sum256(columns[name]))
			if seen[key] {
				continue
			}
			seen[key] = true
			if err := write(name, columns[name]); err != nil {
				return nil, err
			}
		}
		snapshot, err := d.Snapshot(ctx, t)
		if err != nil {
			return nil, err
		}
		if err := snapshot.EachFile(ctx, seen, writerFor("the snapshot of "+t.InstanceID)); err != nil {
			return nil, err
		}
	}
	return places, nil
}
