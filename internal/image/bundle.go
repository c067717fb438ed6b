// Package kit is what an export for another harness hands to the copy of fixmine
// in its images: a task with its snapshot in one file, and, while an image is
// built, the user's network settings.
package image

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/task"
)

// format is the version of a kit, and of what an image keeps.
const format = 1

// Warning starts the lines of a build's output that its user is to see.
const Warning = "fixmine warns:"

// Bundle is one task. It holds the answer, so it never stays in an image.
type Bundle struct {
	Format   int           `json:"format"`
	Task     task.Task     `json:"task,omitzero"`
	Settings task.Settings `json:"settings,omitzero"`
	// Images are the statement's, by the name that an agent gets.
	Images map[string][]byte `json:"images,omitempty"`
	// Base is nil where the image has it.
	Base *Base `json:"base,omitempty"`
}

// Base is a snapshot with its contents.
type Base struct {
	Record     seal.Record       `json:"record"`
	Pack       []byte            `json:"pack"`
	LargeFiles map[string][]byte `json:"lfs,omitempty"`
}

// NewBundle keeps of a task and its settings what running its tests needs.
func NewBundle(ctx context.Context, t task.Task, s task.Settings, snapshot *seal.Snapshot) (Bundle, error) {
	var pack bytes.Buffer
	err := seal.WritePack(ctx, &pack, []*seal.Snapshot{snapshot})
	base := &Base{Record: snapshot.Record(), Pack: pack.Bytes(), LargeFiles: map[string][]byte{}}
	for _, sum := range base.Record.LargeFiles {
		var file bytes.Buffer
		err = errors.Join(err, snapshot.CopyLargeFile(&file, sum))
		base.LargeFiles[sum] = file.Bytes()
	}
	return Bundle{Base: base, Task: task.Task{
		SealedCommit: t.SealedCommit, Patch: t.Patch, TestPatch: t.TestPatch, FailToPass: t.FailToPass, PassToPass: t.PassToPass,
		Version: t.Version, LandedAt: t.LandedAt, Language: t.Language, Environment: t.Environment,
	}, Settings: task.Settings{
		TestGlobs: s.TestGlobs, SourceGlobs: s.SourceGlobs, TimeoutSeconds: s.TimeoutSeconds, InstallTimeoutSeconds: s.InstallTimeoutSeconds,
	}}, err
}

// Seed is the kit without its change: enough to download and compile the base's dependencies.
func (k Bundle) Seed() Bundle {
	k.Task.Patch = ""
	k.Task.TestPatch = ""
	k.Task.FailToPass = nil
	k.Task.PassToPass = nil
	k.Images = nil
	return k
}

// external matches a patch that may change a submodule or a Git LFS file.
var external = regexp.MustCompile(`Subproject commit|oid sha256:|GIT binary patch|filter=lfs`)

// MayKeepBase reports whether an image may hold the snapshot. One may not that
// has the submodule or Git LFS contents of the fix too.
func (k Bundle) MayKeepBase() bool {
	return len(k.Base.Record.Submodules)+len(k.Base.Record.LargeFiles) == 0 || !external.MatchString(k.Task.Patch+k.Task.TestPatch)
}

// ForGrading leaves out what the image has.
func (k Bundle) ForGrading() Bundle {
	if k.Images = nil; k.MayKeepBase() {
		k.Base = nil
	}
	return k
}

// Bytes is the kit as gzipped JSON.
func (k Bundle) Bytes() []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	k.Format = format
	_ = json.NewEncoder(zipped).Encode(k)
	_ = zipped.Close() // It has only text and bytes, and goes to memory.
	return out.Bytes()
}

// ReadBundle is the reverse of [Kit.Bytes].
func ReadBundle(r io.Reader) (k Bundle, err error) {
	unzipped, err := gzip.NewReader(r)
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&k)
	}
	if err == nil && k.Format != format {
		err = fmt.Errorf("it has format %d, and this image reads %d", k.Format, format)
	}
	if err != nil {
		return k, fmt.Errorf("reading the task: %w; export again, and build the images from that export", err)
	}
	return k, nil
}

// Open unpacks the snapshot into dir. It can be used until the pack is closed.
func (b *Base) Open(ctx context.Context, dir string) (*seal.Snapshot, io.Closer, error) {
	large := func(sum string) string { return filepath.Join(dir, "lfs-"+filepath.Base(sum)) }
	path := filepath.Join(dir, "snapshot.pack")
	err := os.WriteFile(path, b.Pack, 0o600)
	for sum, data := range b.LargeFiles {
		err = errors.Join(err, os.WriteFile(large(sum), data, 0o600))
	}
	if err != nil {
		return nil, nil, err
	}
	pack, err := seal.OpenPack(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := pack.Snapshot(b.Record, large)
	if err != nil {
		return nil, nil, errors.Join(err, pack.Close())
	}
	return snapshot, pack, nil
}
