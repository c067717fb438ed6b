package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Manifest says how a dataset was made and which files it has.
type Manifest struct {
	// Generator tells this manifest.json from those of other tools.
	Generator string `json:"generator"`
	Format    int    `json:"format"`
	// Revision starts at 1, and goes up when the dataset's content changes.
	Revision int           `json:"revision"`
	Settings task.Settings `json:"settings"`
	Counts   Counts        `json:"counts"`
	// Published is set only in a publication: a copy that was made for sharing.
	Published *Published `json:"published,omitempty"`
	// Files gives the SHA-256 of every other file, by its name.
	Files map[string]string `json:"files"`
	// Dropped are the changes that gave no task, by landing time and then id.
	Dropped []task.Dropped `json:"dropped"`
}

// Published says how a publication was made from its master.
type Published struct {
	// Name is the dataset's name on the Hugging Face Hub, if it was sent there.
	Name           string `json:"name,omitempty"`
	MasterRevision int    `json:"master_revision"`
	Canary         string `json:"canary"`
	EmbargoDays    int    `json:"embargo_days,omitempty"`
	// AnswersWithheld says that no task can be graded from it.
	AnswersWithheld bool `json:"answers_withheld,omitempty"`
}

// Withholds reports whether the tasks lack their fixes and tests.
func (m Manifest) Withholds() bool { return m.Published != nil && m.Published.AnswersWithheld }

// Counts is the funnel from changes to tasks.
type Counts struct {
	// Changes landed in the window, and Candidates of them touch tests and source.
	Changes    int `json:"changes"`
	Candidates int `json:"candidates"`
	Tasks      int `json:"tasks"`
	// Reasons counts the dropped changes.
	Reasons map[task.Reason]int `json:"reasons"`
}

// Count makes the funnel that ends in that many tasks.
func Count(tasks int, dropped []task.Dropped) Counts {
	counts := Counts{Changes: tasks + len(dropped), Tasks: tasks, Reasons: map[task.Reason]int{}}
	for _, d := range dropped {
		counts.Reasons[d.Reason]++
	}
	counts.Candidates = counts.Changes - counts.Reasons[task.NoTests] - counts.Reasons[task.NoSource]
	return counts
}

// DataFiles returns the names of the Parquet files, oldest month first.
func (m Manifest) DataFiles() []string {
	names := slices.Sorted(maps.Keys(m.Files))
	return slices.DeleteFunc(names, func(name string) bool { return !dataName.MatchString(name) })
}

const (
	generator = "fixmine"
	// indent is that of the manifest and of the indexes.
	indent = "  "
)

var (
	dataName = regexp.MustCompile(`^` + dataDir + `/[^/]+\.parquet$`)
	// signature is looked for in the text, so that a manifest which no longer
	// parses is still recognised as fixmine's.
	signature = regexp.MustCompile(`"generator"\s*:\s*"` + generator + `"`)

	errNoManifest = errors.New("no fixmine manifest")
)

// manifestText reads the file at path. It returns errNoManifest unless fixmine wrote it.
func manifestText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if disk.IsAbsent(err) || err == nil && !info.Mode().IsRegular() {
		return nil, errNoManifest
	}
	text, err := disk.ReadLimitedText(path, maxText)
	if err == nil && !signature.Match(text) {
		return nil, errNoManifest
	}
	return text, err
}

// isManifest reads no further than the signature. A file that cannot be read counts, so that [Open] names the cause.
func isManifest(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrPermission)
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	text, err := disk.NewTextReader(io.LimitReader(file, maxText))
	return err != nil || signature.MatchReader(bufio.NewReader(text))
}

func readManifest(path string) (Manifest, error) {
	m, err := streamManifest(path)
	if err != nil || m.Generator != generator || checkFormat(path, m.Format) != nil {
		// Read it again as a whole, to tell another tool's file from a newer or a damaged one, and to give the line.
		text, err := manifestText(path)
		if err != nil {
			return Manifest{}, err
		}
		m = Manifest{}
		if err := decodeVersioned(path, text, &m); err != nil {
			return Manifest{}, err
		}
	}
	if m.Revision < 1 || m.Files == nil {
		return m, damaged(path, "it lacks the revision or the list of files")
	}
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if !listable(name) {
			return m, damaged(path, fmt.Sprintf("it lists %q, which is no place for a file of a dataset", name))
		}
	}
	return m, nil
}

// streamManifest decodes without holding the text in memory, since the list of dropped changes can be very long.
func streamManifest(path string) (Manifest, error) {
	var m Manifest
	if !isRegular(path) {
		return m, errNoManifest
	}
	text, err := disk.OpenText(path, math.MaxInt64-1) // There is no limit: whatever fixmine has written must open.
	if err != nil {
		return m, err
	}
	defer text.Close()
	err = jsonv2.UnmarshalRead(text, &m, jsonv2.MatchCaseInsensitiveNames(true))
	return m, err
}

// decodeVersioned reads the format version first: a newer file may not fit v,
// and is then not damaged.
func decodeVersioned(path string, text []byte, v any) error {
	var head struct{ Format int }
	err := json.Unmarshal(text, &head)
	if err == nil {
		if err := checkFormat(path, head.Format); err != nil {
			return err
		}
		err = json.Unmarshal(text, v)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return damaged(path, err)
	}
	return nil
}

// EncodeJSON returns v as JSON with a final newline. It leaves <, > and & unescaped,
// because people read and diff these files too. Without an indent, the text is one line.
func EncodeJSON(v any, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return text.Bytes(), err
}
