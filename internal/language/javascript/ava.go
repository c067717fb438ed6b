package javascript

import (
	"context"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
)

var (
	avaFileFault = regexp.MustCompile(`^(?:\w*Error\b.*: |Uncaught exception|\S+ exited (?:with|due)|Exiting due to|No tests found)`)
	// avaFile is AVA's own rule for which files are tests, and avaHelper for which are not.
	avaFile   = regexp.MustCompile(`(?:(?:^|/)(?:tests?|__tests__)/.*|[.](?:test|spec)|(?:^|/)test(?:-[^/]*)?)\.[cm]?[jt]sx?$`)
	avaHelper = regexp.MustCompile(`/_[^_]|^_[^_]|/_*(?:helpers?|fixtures?)_*/|\.d\.ts$`)
	// avaSpecial is what --match does not take as text, or the report may have spelled otherwise.
	avaSpecial   = regexp.MustCompile(`^!|[\\*#]+`)
	avaDirective = regexp.MustCompile(`(?im)#\s*(?:skip|todo).?`)
)

// escapeDirectives escapes what looks like a directive in a title, which AVA does not. Its own end the line.
func escapeDirectives(tap string) string {
	return avaDirective.ReplaceAllStringFunc(tap, func(found string) string {
		if found == "# SKIP" || found == "# TODO" {
			return found
		}
		return `\` + found
	})
}

func avaFiles(tree fs.FS, dir string) (files []string) {
	language.Walk(tree, func(name string) {
		if (language.Paths{dir}).Hold(name) && avaFile.MatchString(name) && !avaHelper.MatchString(name) {
			files = append(files, name)
		}
	}, "node_modules")
	return files
}

// withTAP runs AVA on each file apart, since its report names a file only in part.
func (r run) withTAP(ctx context.Context) error {
	for _, file := range r.files {
		if !r.paths.Hold(file) || len(r.Units) > 0 && !slices.Contains(r.Units, file) {
			continue
		}
		args := []string{"--tap", "--no-fail-fast", path.Join(r.root, file)}
		for _, name := range language.Spellings(r.Names(file)...) {
			args = append(args, "--match="+avaSpecial.ReplaceAllString(name, "*"))
		}
		command := r.inPackage(r.dir, language.Script(strings.Join(append(slices.Clip(r.env), "ava"), " ")+" >"+language.OutputFile, args...))
		command.Output = func(output io.Reader) error {
			text, err := io.ReadAll(output)
			if err != nil {
				return err
			}
			cases, err := results.TAP(strings.NewReader(escapeDirectives(string(text))), r.reportDepth)
			if err := results.Fatal(err); err != nil {
				return err
			}
			ofFile := 0
			var entries []language.Entry
			for _, c := range cases {
				// AVA reports what happens to a file as one more test.
				if c.Outcome == language.Failed && avaFileFault.MatchString(c.Name) {
					ofFile++
					r.report.Broken[file] = c.Name
				} else if !strings.HasPrefix(c.Name, "Couldn’t find any") {
					entries = append(entries, language.Entry{ID: file + "::" + c.Name, Result: c.Result})
				}
			}
			r.report.RecordAll(entries)
			if ofFile > 0 || err != nil {
				r.report.Crashed[file] = true
			}
			return nil
		}
		if _, _, err := language.Ended(r.shell.Run(ctx, command)); err != nil {
			return err
		}
	}
	return nil
}
