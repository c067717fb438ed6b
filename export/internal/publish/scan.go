package publish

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
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// Scan searches a dataset with gitleaks, and returns a line for each finding that is not allowed.
// No line holds the secret itself. Scan creates the directory temp and works in it.
func Scan(ctx context.Context, d *dataset.Dataset, allowed map[string]bool, temp string) ([]string, error) {
	files := filepath.Join(temp, "files")
	places, err := unpack(ctx, d, files)
	if err != nil {
		return nil, err
	}
	leaks, err := runGitleaks(ctx, files, filepath.Join(temp, "report.json"))
	if err != nil {
		return nil, err
	}
	found := map[string][]string{}
	for _, leak := range leaks {
		secret := []byte(leak.Secret)
		if len(secret) == 0 { // The rule matched the file's name, as for a key store.
			if secret, err = os.ReadFile(filepath.Join(files, leak.File)); err != nil {
				return nil, err
			}
		}
		dir, name, _ := strings.Cut(filepath.ToSlash(leak.File), "/")
		if id := fmt.Sprintf("%.8x", sha256.Sum256(secret)); !allowed[id] {
			found[id] = append(found[id], fmt.Sprintf("%s in %s: %s:%d", leak.RuleID, places[dir], name, leak.StartLine))
		}
	}
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(found)) {
		line := id + "  " + slices.Min(found[id])
		if len(found[id]) > 1 {
			line += fmt.Sprintf(", and %d more", len(found[id])-1)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// leak is one finding in the report of gitleaks.
type leak struct {
	RuleID, Secret, File string
	StartLine            int
}

func runGitleaks(ctx context.Context, dir, report string) ([]leak, error) {
	// A gitleaks:allow comment is ignored: only the publisher may allow a secret, not the code's author.
	cmd := exec.CommandContext(ctx, "gitleaks", "dir", ".", "--ignore-gitleaks-allow", "--exit-code=0",
		"--no-banner", "--no-color", "--log-level=error", "--report-format=json", "--report-path="+report)
	cmd.Dir = dir
	if path := os.Getenv("GITLEAKS_CONFIG"); path != "" {
		path, _ = filepath.Abs(path)
		cmd.Env = append(os.Environ(), "GITLEAKS_CONFIG="+path)
	}
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var leaks []leak
	if err == nil {
		text, readErr := os.ReadFile(report)
		err = errors.Join(readErr, json.Unmarshal(text, &leaks))
	}
	if err != nil {
		return nil, fmt.Errorf("gitleaks did not finish: %w: %.300s; it must be release 8.19 or later", err, bytes.TrimSpace(output))
	}
	return leaks, nil
}

var (
	scannedColumns = []string{
		"problem_statement", "hints_text", "patch", "test_patch", "environment", "interface", "evidence",
		"issue_urls", "FAIL_TO_PASS", "PASS_TO_PASS",
	}
	// withoutDiffSigns makes a key that spans lines read as it does in its file.
	withoutDiffSigns = strings.NewReplacer("\n+", "\n", "\n-", "\n", "\n ", "\n")
)

// unpack writes all of a dataset's text as files in numbered directories below to, each version of a
// file once. It returns what each directory stands for, such as "the task acme__app-1".
func unpack(ctx context.Context, d *dataset.Dataset, to string) (map[string]string, error) {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	places := map[string]string{}
	writerFor := func(place string) func(name string, data []byte) error {
		dir := strconv.Itoa(len(places))
		places[dir] = place
		return func(name string, data []byte) error {
			path := filepath.Join(dir, name)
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
		if err := eachColumn(t, seen, writerFor("the task "+t.InstanceID)); err != nil {
			return nil, err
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

// eachColumn visits the text of each scanned column, unless it is in seen, and adds it to seen.
func eachColumn(t task.Task, seen map[string]bool, visit func(name string, data []byte) error) error {
	columns := map[string][]byte{}
	for column, text := range dataset.Texts(t) {
		if column.Name == "patch" || column.Name == "test_patch" {
			text = withoutDiffSigns.Replace(text)
		}
		columns[column.Name] = fmt.Appendln(columns[column.Name], text)
	}
	for _, name := range scannedColumns {
		key := fmt.Sprintf("%s %x", name, sha256.Sum256(columns[name]))
		if seen[key] {
			continue
		}
		seen[key] = true
		if err := visit(name, columns[name]); err != nil {
			return err
		}
	}
	return nil
}
