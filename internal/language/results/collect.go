package results

import (
	"archive/tar"
	"errors"
	"io"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

// Collecting makes command hand on the files that it leaves, before its sandbox
// drops them. find holds the tests of a `find` in the working directory that picks them.
// Files that were there before the command do not count.
func Collecting(command language.Command, find string, read func(name string, r io.Reader) error) language.Command {
	script := `find . -type f \( ` + find + ` \) -exec rm -f {} +; "$@"; code=$?
find . -type f \( ` + find + ` \) | LC_ALL=C sort >/tmp/.reports; [ ! -s /tmp/.reports ] || tar -cf ` + language.OutputFile + ` -T /tmp/.reports; exit $code`
	command.Argv = append([]string{"sh", "-c", script, "sh"}, command.Argv...)
	command.Output = func(r io.Reader) error {
		for archive := tar.NewReader(r); ; {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				err = read(path.Clean(header.Name), archive)
			}
			if err != nil {
				return err
			}
		}
	}
	return command
}
