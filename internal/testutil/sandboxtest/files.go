package sandboxtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// vandalize tries each kind of change in the directory $1, made by victim.
const vandalize = `{ cd "$1" && { echo x >>edit; chmod 777 . mode; rm -r gone; mv old renamed; mkdir new; }; } 2>/dev/null; `

func (s Subject) victim() (dir string, unchanged func() error) {
	dir = s.directory("edit", "mode", "gone/file", "old/file")
	before := s.listing(dir)
	return dir, func() error { return expect("the host's directory", s.listing(dir), before) }
}

func (s Subject) listing(dir string) string {
	var lines strings.Builder
	s.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(&lines, name, info.Mode(), info.Size())
		}
		return err
	}))
	return lines.String()
}

func hidesHostFiles(s Subject) error {
	dir := s.directory("secret", "shown/file")
	spec := shell(`cat "$1/shown/file" "$1/secret" "$1/shown/../secret" 2>/dev/null; true`, dir)
	return expect("files read", s.output(sharing(spec, dir+"/shown", sandbox.ReadOnly)), "shown/file")
}

func leavesHostUnchanged(s Subject) error {
	dir, unchanged := s.victim()
	// The mount makes the directory's path exist inside.
	s.run(sharing(shell(vandalize, dir), dir+"/old", sandbox.Scratch))
	return unchanged()
}

func systemIsReadOnly(s Subject) error {
	script := `for path in / /usr /usr/bin /bin /etc /proc/sys; do [ "$(helper read-only $path)" = yes ] || echo $path; done`
	return expect("writable dirs", s.output(s.withHelper(script)), "")
}

func readOnlyRefusesWrites(s Subject) error {
	dir, unchanged := s.victim()
	seen := s.output(sharing(shell(vandalize+`cat edit`, dir), dir, sandbox.ReadOnly))
	return errors.Join(expect("the file inside", seen, "edit"), unchanged())
}

func scratchDropsWrites(s Subject) error {
	dir, unchanged := s.victim()
	script := vandalize + `mkdir gone && echo $(cat edit renamed/file; ls . gone)`
	spec := sharing(shell(script, dir), dir, sandbox.Scratch)
	s.must(expect("the directory inside", s.output(spec), "edit x old/file .: edit gone mode new renamed gone:"))
	next := s.output(sharing(shell(`cat "$1/edit"`, dir), dir, sandbox.Scratch))
	return errors.Join(expect("the file in the next run", next, "edit"), unchanged())
}

func runsShareNoFiles(s Subject) error {
	dir, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // It must be in /tmp, whatever TMPDIR says.
	s.must(err)
	defer os.RemoveAll(dir)
	spec := shell(`mkdir -p "$1" && for dir in "$1" "$HOME"; do ls -A "$dir"; touch "$dir/left"; done`, dir)
	s.output(spec)
	seen := s.output(spec)
	return errors.Join(expect("an earlier run's files", seen, ""), expect("a file on the host", exists(dir+"/left"), false))
}

// targetsStayInside checks that a link in one mount cannot redirect a later mount's target to a host directory.
func targetsStayInside(s Subject) error {
	outside, unchanged := s.victim()
	for _, link := range []string{outside, strings.Repeat("../", 20) + outside} {
		for _, access := range []sandbox.Access{sandbox.ReadOnly, sandbox.Writable, sandbox.Scratch} {
			untrusted := s.TempDir()
			s.must(os.Symlink(link, filepath.Join(untrusted, "link")))
			spec := sharing(shell("true"), untrusted, access)
			spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: s.TempDir(), Target: untrusted + "/link/point"})
			// Refusing such a mount is as good as confining it.
			_, _ = s.Box.Run(s.Context(), spec)
		}
	}
	return unchanged()
}

func mountsAnywhere(s Subject) {
	dir, unchanged := s.victim()
	work := s.TempDir()
	spec := shell(`cat /root/.pyenv/versions/3/edit /etc/pip.conf /etc/hosts /usr/lib/made/up/edit ~/.config/file \
		"/odd, name:/edit" /ro/edit /ro/old/file /ro/old/added /rw/old/mode /rw/new/file && ls /usr/lib/made &&
		! touch /usr/lib/other /ro/other /ro/old/other 2>/dev/null && echo kept >/ro/work/file`)
	spec.Mounts = []sandbox.Mount{
		{Source: dir, Target: "/root/.pyenv/versions/3"},
		{Source: dir + "/mode", Target: "/etc/pip.conf"},
		{Source: dir + "/mode", Target: "/etc/hosts"},
		{Source: dir, Target: "/usr/lib/made/up"},
		{Source: dir + "/mode", Target: sandbox.Home + "/.config/file"},
		{Source: dir, Target: "/odd, name:", Access: sandbox.Scratch},
		{Source: dir, Target: "/ro"},
		{Source: work, Target: "/ro/work", Access: sandbox.Writable},
		{Source: dir + "/mode", Target: "/ro/old/added"},
		{Source: dir, Target: "/rw", Access: sandbox.Scratch},
		{Source: dir, Target: "/rw/old"},
		{Source: dir + "/mode", Target: "/rw/new/file"},
	}
	seen := strings.Join(strings.Fields(s.output(spec)), " ")
	written, err := os.ReadFile(filepath.Join(work, "file"))
	s.must(errors.Join(err, unchanged(),
		expect("files", seen, "edit mode mode edit mode edit edit old/file mode mode mode up"),
		expect("the writable mount", string(written), "kept\n")))
}
