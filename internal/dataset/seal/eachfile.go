package seal

import (
	"context"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
)

// EachFile visits the files that are stored for the snapshot, those of submodules and
// Git LFS too. It passes over what is in seen, and adds to that.
func (s *Snapshot) EachFile(ctx context.Context, seen map[string]bool, visit func(name string, data []byte) error) error {
	v, err := openView(ctx, s.objectDirs)
	if err != nil {
		return err
	}
	defer v.close()
	nodes, err := s.list(v.read)
	if err != nil {
		return s.withRemedy(err)
	}
	once := func(id, name string, read func() ([]byte, error)) {
		if key := id + name; err == nil && !seen[key] {
			var data []byte
			if data, err = read(); err == nil {
				seen[key] = true
				err = visit(name, data)
			}
		}
	}
	for _, n := range nodes {
		if name := n.path; n.kind() == plumbing.BlobObject {
			if name[0] == '/' { // Two submodules may each have that name.
				name = "(submodule)/" + n.id.String() + name
			}
			once(n.id.String(), name, func() ([]byte, error) { return readNode(v.read, n) })
		}
	}
	for sum, path := range s.largeFiles {
		once(sum, "(Git LFS)/"+sum, func() ([]byte, error) { return os.ReadFile(path) })
	}
	return err
}
