package formats

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"debug/elf"
	"debug/gosym"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
)

const (
	mainPackage = "github.com/fixmine/fixmine/cmd/fixmine"
	howToBuild  = "build one with `CGO_ENABLED=0 GOOS=linux go build ./cmd/fixmine`, and name it with --program"
)

// readProgram returns the fixmine that goes into images: the named one, or this one.
func readProgram(name string, warn func(string)) ([]byte, error) {
	self, _ := os.Executable()
	name = cmp.Or(name, self)
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, usage.Errorf("the images need a copy of fixmine: %w; %s", err, howToBuild)
	}
	info, notGo := buildinfo.Read(bytes.NewReader(data))
	file, notLinux := elf.NewFile(bytes.NewReader(data))
	if notGo != nil || notLinux != nil || file.Class != elf.ELFCLASS64 || info.Path != mainPackage {
		return nil, usage.Errorf("the images need a copy of fixmine for Linux, and %s is none; %s", name, howToBuild)
	}
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		warn("this fixmine needs a C library like this machine's in the base image; for any other, " + howToBuild)
	}
	return trimPaths(file, data)
}

// trimPaths removes the build machine's directories from a program, as `go build -trimpath`
// would have. It cuts off the debugging sections, which are never loaded, and overwrites
// the directories in the table of source files with dots.
func trimPaths(file *elf.File, data []byte) ([]byte, error) {
	lines := cmp.Or(file.Section(".gopclntab"), file.Section(".data.rel.ro.gopclntab"))
	if lines == nil {
		return nil, errors.New("the copy of fixmine has no table of its source files; " + howToBuild)
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data[lines.Offset:][:lines.Size], 0))
	if err != nil {
		return nil, err
	}
	var end uint64
	for _, p := range file.Progs {
		end = max(end, p.Off+p.Filesz)
	}
	loaded := slices.Clone(data[:end])
	names := loaded[lines.Offset:][:lines.Size]
	places := map[string][]byte{}
	for text := range bytes.SplitSeq(names, []byte{0}) {
		if table.Files[string(text)] != nil {
			places[string(text)] = text
		}
	}
	for name := range table.Files {
		if !path.IsAbs(name) {
			continue
		}
		place := places[name]
		if place == nil { // The table's first name need not follow a zero.
			if at := bytes.Index(names, []byte(name+"\x00")); at >= 0 {
				place = names[at:]
			}
		}
		kept := path.Base(path.Dir(name)) + "/" + path.Base(name)
		copy(place, strings.Repeat(".", max(0, len(name)-len(kept)-1)))
		// GOROOT is also stored on its own, for runtime.GOROOT. A short one could match other bytes.
		root, isRuntime := strings.CutSuffix(name, "/src/runtime/proc.go")
		if isRuntime && !strings.HasPrefix(root, "/usr/") && len(root) >= 10 {
			copy(loaded, bytes.ReplaceAll(loaded, []byte(root), []byte(strings.Repeat(".", len(root)))))
		}
	}
	clear(loaded[0x28:0x30]) // These fields of the ELF header give the offset and the number of the sections.
	clear(loaded[0x3c:0x40])
	return loaded, nil
}
