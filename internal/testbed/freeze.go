package testbed

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Frozen is what an exported image keeps of its set-up, so that a patch can be
// taken and graded there with no network. All of it comes from the base.
type Frozen struct {
	Binds   []language.Bind `json:"grafts"`
	Private []string        `json:"private"`
	// Files are those of the tree after set-up.
	Files map[string]FrozenFile `json:"files"`
}

// FrozenFile is a file as a listing has it.
type FrozenFile struct {
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	Sum  []byte      `json:"sum"`
}

// Freeze builds the base, and has lay copy the mounts of the sandbox that an agent
// gets. lay returns where it has put the tree. Afterwards the lab's environment
// lacks the copies of the project, as that image does. The spec's command starts
// the services, and ends.
func (b *AgentSandbox) Freeze(ctx context.Context, files map[string]string, lay func([]sandbox.Mount) (string, error)) (spec sandbox.Spec, f Frozen, err error) {
	if spec, err = b.agentSpec(ctx, Session{Argv: []string{"true"}, PromptFiles: files}, language.Access{}); err != nil {
		return spec, f, err
	}
	spec.Env = slices.DeleteFunc(spec.Env, func(pair string) bool { return strings.HasPrefix(pair, "FIXMINE_PROMPT_FILE=") })
	dir, err := lay(spec.Mounts)
	if err != nil {
		return spec, f, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return spec, f, err
	}
	defer root.Close()
	listed, err := b.list(&tree{files: dir, root: root}, nil)
	f = Frozen{Binds: b.env.Binds, Private: b.env.Private, Files: map[string]FrozenFile{}}
	for name, file := range listed {
		f.Files[name] = FrozenFile{file.mode, file.size, file.sum[:]}
	}
	return spec, f, errors.Join(err, b.dropCopies())
}

func (b *Workspace) dropCopies() error {
	copies, err := b.copies()
	for _, dir := range copies {
		if inside, ok := strings.CutPrefix(dir, language.DepsDir+"/"); ok {
			err = errors.Join(err, os.RemoveAll(filepath.Join(b.env.dir, inside)))
		}
	}
	return err
}

// Adopt makes the dependencies that are in place, and their build cache, those of every bed.
func (l *Host) Adopt(f Frozen, compiled string) {
	l.adopted = &environment{Installed: language.Installed{Binds: f.Binds, Private: f.Private}, key: "adopted", dir: language.DepsDir, compiled: compiled}
}

// Changes is the patch that [Workspace.Work] would take from the tree in dir, and what it leaves out.
func (b *Workspace) Changes(ctx context.Context, dir string, f Frozen) (patch string, leftOut []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", nil, err
	}
	defer root.Close()
	before := listing{}
	for name, file := range f.Files {
		var sum [sha256.Size]byte
		copy(sum[:], file.Sum)
		before[name] = listed{file.Mode, file.Size, sum}
	}
	return b.capture(ctx, &tree{files: dir, root: root}, before)
}
