package testbed

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// ProgramDir is where a sandbox shows an agent's own install.
const ProgramDir = "/agent"

// Program is an agent's own install. The zero value is none.
type Program struct {
	// Dir is on the host. Access shows the runtime that it needs.
	Dir    string
	Access language.Access
	// Machine, if set, is from [Workspace.MachineWith].
	Machine *language.Machine
}

// MachineWith returns the bed's machine. An image that lacks one of the programs
// gets the system packages that are given for it.
func (b *Workspace) MachineWith(ctx context.Context, packages map[string][]string) (*language.Machine, error) {
	image := b.imageSpec
	for program, names := range packages {
		if b.machine.Image != "" && len(b.machine.Programs(ctx, program)) == 0 {
			image.Packages = slices.Sorted(slices.Values(slices.Concat(image.Packages, names)))
		}
	}
	if len(image.Packages) == len(b.imageSpec.Packages) {
		return b.machine, nil
	}
	return b.lab.imageMachine(ctx, image)
}

// InstallTool runs a tool's install, with network and none of any project, into dir.
func (l *Host) InstallTool(ctx context.Context, machine *language.Machine, tool language.Tool, dir string) error {
	sh := &shell{bed: &Workspace{lab: l, machine: machine, imageSpec: machine.Source, path: machine.Path(ctx)}}
	sh.spec = sandbox.Spec{Image: machine.Image, Hide: l.hide, Limits: l.sandboxLimits(), Mounts: []sandbox.Mount{
		{Source: dir, Target: ProgramDir, Access: sandbox.Writable}, scratchCache(l.empty),
	}}
	sh.spec.Limits.Time = l.installTimeout
	sh.grant(tool.Access)
	sh.connect(tool.InstallAccess)
	for _, command := range tool.Install {
		if err := sh.runForTool(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) runForTool(ctx context.Context, command language.Command) error {
	spec, way, err := s.specFor(ctx, command.Env)
	if err != nil {
		return err
	}
	defer way.close()
	var output Excerpt
	spec.Argv = command.Argv
	spec.Stdout = &output
	spec.Stderr = &output
	result, err := s.bed.lab.sandbox.Run(ctx, spec)
	if err != nil || result.ExitCode == 0 {
		return err
	}
	way.explain(&output, result)
	hidden := append(secrets(s.online.found.Env), s.bed.lab.secrets...)
	return &language.ExitError{Title: command.Title, Code: result.ExitCode, Tail: LastLines(redact(output.String(), hidden))}
}

// programAccess shows the program. It may depend on a later release of the very
// project, and would not start with that hidden: so the base's files take its place.
func (b *Workspace) programAccess(program Program) (language.Access, error) {
	access := language.Access{}
	if program.Dir == "" {
		return access, nil
	}
	access.Add(program.Access)
	access.Mounts = append(access.Mounts, sandbox.Mount{Source: program.Dir, Target: ProgramDir})
	root, err := os.OpenRoot(program.Dir)
	if err != nil {
		return access, err
	}
	defer root.Close()
	fix := leak.FixOf(b.subject.Task.Patch)
	base := b.trees[Base].root.FS()
	var replaced language.Paths
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		} else if info, err := entry.Info(); err != nil || !fix.MayBe(name, info.Size()) {
			return err
		}
		text, err := root.ReadFile(name)
		if err != nil || len(replaced) > 0 && replaced.Hold(name) {
			return err
		}
		i := slices.IndexFunc(fix, func(file leak.File) bool {
			own, _ := sharedFolder(file.Name, name)
			return path.Base(name) == path.Base(file.Name) &&
				(file.In(string(text)) || own != file.Name && leak.Share(substance(language.Text(base, file.Name)), string(text)) >= 0.5)
		})
		if i < 0 && fix.In(string(text)) {
			return fmt.Errorf("the agent's own install holds this task's fix, in %s; leave the task out with --ids, or use an earlier --agent-version", name)
		} else if i < 0 {
			return nil
		}
		own, theirs := sharedFolder(fix[i].Name, name)
		copied, err := b.copyOfBase(own)
		replaced = append(replaced, theirs)
		access.Mounts = append(access.Mounts, sandbox.Mount{Source: copied, Target: path.Join(ProgramDir, theirs)})
		if compiled := path.Join(path.Dir(name), "__pycache__"); theirs == name && language.HasAny(root.FS(), compiled) {
			access.Blank = append(access.Blank, path.Join(ProgramDir, compiled))
		}
		return err
	})
	return access, err
}

// sharedFolder goes up from two files for as long as their directories have one name.
func sharedFolder(a, b string) (string, string) {
	for path.Dir(a) != "." && path.Base(path.Dir(a)) == path.Base(path.Dir(b)) {
		a = path.Dir(a)
		b = path.Dir(b)
	}
	return a, b
}

// copyOfBase copies a file or directory, so that the agent's edits do not change its own program.
func (b *Workspace) copyOfBase(name string) (string, error) {
	base := b.trees[Base].root.FS()
	dir, err := b.folderOf(map[string]string{"file": language.Text(base, name)})
	if info, statErr := fs.Stat(base, name); err != nil || statErr != nil || !info.IsDir() {
		return filepath.Join(dir, "file"), err
	}
	sub, _ := fs.Sub(base, name) // The path is valid.
	return filepath.Join(dir, "folder"), os.CopyFS(filepath.Join(dir, "folder"), sub)
}
