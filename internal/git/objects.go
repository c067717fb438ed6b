package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// ErrMissing is wrapped by the error for an object that the repository lacks.
var ErrMissing = errors.New("not in the repository")

// Objects reads many objects through one git process. It is safe for
// concurrent use.
type Objects struct {
	mu   sync.Mutex
	repo *Repo
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *bufio.Reader
}

// Objects starts a reader, which the caller closes.
func (r *Repo) Objects(ctx context.Context) (*Objects, error) {
	cmd := Command(ctx, r.View, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, Failure(ctx, "cat-file", err, "")
	}
	return &Objects{repo: r, cmd: cmd, in: in, out: bufio.NewReaderSize(out, 1<<16)}, nil
}

// Read returns the type ("blob", "tree", "commit" or "tag") and the contents of
// the object with the given id.
func (o *Objects) Read(id string) (kind string, data []byte, err error) {
	if strings.ContainsAny(id, "\r\n") {
		return "", nil, fmt.Errorf("%q is not an object name", id)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := io.WriteString(o.in, id+"\n"); err != nil {
		return "", nil, fmt.Errorf("reading object %s: %w", id, err)
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return "", nil, fmt.Errorf("reading object %s: %w", id, err)
	}
	fields := strings.Fields(header)
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return "", nil, o.repo.Explain(fmt.Errorf("object %s is %w", id, ErrMissing))
	}
	data = make([]byte, size+1)
	if _, err := io.ReadFull(o.out, data); err != nil {
		return "", nil, fmt.Errorf("reading object %s: %w", id, err)
	}
	return fields[1], data[:size], nil
}

// Close ends the process.
func (o *Objects) Close() error {
	return errors.Join(o.in.Close(), o.cmd.Wait())
}

// Entry is a file, a symbolic link or a submodule in a tree.
type Entry struct {
	Mode string
	ID   string
	Path string
}

// The modes of entries that are not regular files.
const (
	ModeSymlink   = "120000"
	ModeSubmodule = "160000"
)

// Files lists every entry under the tree of a commit.
func (r *Repo) Files(ctx context.Context, commit string) ([]Entry, error) {
	out, err := r.Output(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for record := range bytes.SplitSeq(out, []byte{0}) {
		meta, path, _ := strings.Cut(string(record), "\t")
		if fields := strings.Fields(meta); len(fields) == 3 {
			entries = append(entries, Entry{Mode: fields[0], ID: fields[2], Path: path})
		}
	}
	return entries, nil
}

// QuotePath quotes an entry's path for the header of a patch, if it needs quoting.
func QuotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b <= ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// ParseTree lists the entries of a tree object, directories included. Each is "MODE NAME", a NUL, and a raw SHA-1.
func ParseTree(tree []byte) []Entry {
	const idBytes = 20
	var entries []Entry
	for {
		head, rest, _ := bytes.Cut(tree, []byte{0})
		if len(rest) < idBytes {
			return entries
		}
		mode, name, _ := strings.Cut(string(head), " ")
		entries = append(entries, Entry{Mode: mode, ID: hex.EncodeToString(rest[:idBytes]), Path: name})
		tree = rest[idBytes:]
	}
}
