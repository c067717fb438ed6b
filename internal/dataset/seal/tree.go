package seal

import (
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Trees can share subtrees, so a few objects can describe billions of files.
const (
	maxEntries    = 2_000_000
	maxPathLength = 4096
)

// readFunc returns the contents of an object, which must be of the given kind.
type readFunc func(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error)

// node is a tree, a file or a submodule at its place in a tree.
type node struct {
	id   plumbing.Hash
	mode filemode.FileMode
	path string
}

func rootNode(tree, path string) node {
	return node{id: plumbing.NewHash(tree), mode: filemode.Dir, path: path}
}

// kind is the type of the node's object. A submodule's commit is in another repository.
func (n node) kind() plumbing.ObjectType {
	switch n.mode {
	case filemode.Dir:
		return plumbing.TreeObject
	case filemode.Submodule:
		return plumbing.CommitObject
	default:
		return plumbing.BlobObject
	}
}

// walker lists trees, and refuses those that are not safe to check out. Its
// limit holds for all the trees that it lists together.
type walker struct {
	read    readFunc
	entries int
}

// list returns the tree and all that is below it, in git's order.
func (w *walker) list(tree string) ([]node, error) {
	return w.descend(nil, rootNode(tree, ""))
}

func (w *walker) descend(nodes []node, at node) ([]node, error) {
	w.entries++
	if w.entries > maxEntries {
		return nil, fmt.Errorf("the tree has more than %d entries", maxEntries)
	}
	if len(at.path) > maxPathLength {
		return nil, fmt.Errorf("the tree has a path of more than %d bytes", maxPathLength)
	}
	nodes = append(nodes, at)
	if at.mode != filemode.Dir {
		return nodes, nil
	}
	entries, err := w.entriesOf(at.id)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		child := node{id: entry.Hash, mode: entry.Mode, path: path.Join(at.path, entry.Name)}
		if nodes, err = w.descend(nodes, child); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (w *walker) entriesOf(id plumbing.Hash) ([]object.TreeEntry, error) {
	data, err := w.read(plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(plumbing.TreeObject)
	_, _ = encoded.Write(data) // Writing to memory cannot fail.
	var tree object.Tree
	if err := tree.Decode(&encoded); err != nil {
		return nil, fmt.Errorf("reading tree %s: %w", id, err)
	}
	// With a name used twice, a link could take the place of a directory.
	seen := make(map[string]bool, len(tree.Entries))
	for _, entry := range tree.Entries {
		name := entry.Name
		if seen[name] || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.Contains(name, "/") {
			return nil, fmt.Errorf("tree %s has the unsafe entry %q", id, name)
		}
		seen[name] = true
	}
	return tree.Entries, nil
}
