package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// findTwins returns the ids of the tests that both a package and its external test package declare.
func (p *plan) findTwins(tree fs.FS) map[string]bool {
	internal := map[string]bool{}
	external := map[string]bool{}
	for _, name := range p.fix.tests {
		unit, _ := p.UnitOfFile(name)
		file, err := parser.ParseFile(token.NewFileSet(), name, language.Text(tree, name), parser.SkipObjectResolution)
		if err != nil {
			continue // Its package does not build.
		}
		declared := internal
		if strings.HasSuffix(file.Name.Name, "_test") {
			declared = external
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
				declared[unit+"::"+function.Name.Name] = true
			}
		}
	}
	twins := map[string]bool{}
	for id := range internal {
		if external[id] {
			twins[id] = true
		}
	}
	return twins
}

// ids returns those that an event of a test is about. The internal twin starts first.
// Where both are parallel, no event says which it is about, so each counts for both.
func (p *eventParser) ids(unit, test string) []string {
	id := unit + "::" + test
	if !p.twins[id] {
		return []string{id}
	}
	run := p.packages[unit]
	both := []string{language.Marked(id, 1), language.Marked(id, 2)}
	starts := 0
	for _, started := range run.started {
		if started == test {
			starts++
		}
	}
	if starts == 0 || run.overlapped[test] {
		return both
	}
	return []string{both[(starts-1)%2]}
}

func (p *eventParser) record(unit, test string, outcome language.Outcome, message string) {
	plain := strings.TrimPrefix(unit, p.label) + "::" + test
	for _, id := range p.ids(unit, test) {
		p.report.Record(id, outcome, message)
		if id != plain {
			p.report.Shared[id] = plain
		}
	}
}
