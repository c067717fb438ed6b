package audit

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// command is one program that a shell text starts.
type command struct {
	// name has no directory. dir is where it runs, and input its here-document.
	name       string
	args       []string
	dir, input string
	// outputs are the files that it is redirected to.
	outputs []transcript.Write
}

func (c command) String() string { return strings.Join(append([]string{c.name}, c.args...), " ") }

func (c command) path(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.dir, name)
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// operands are the arguments that are no option, nor the value of one of those given.
func (c command) operands(withValue ...string) []string {
	var words []string
	for i, arg := range c.args {
		if !isOption(arg) && (i == 0 || !slices.Contains(withValue, c.args[i-1])) {
			words = append(words, arg)
		}
	}
	return words
}

// shell follows a text as far as can be done without running it.
type shell struct {
	dir, lastDir string
	variables    map[string]string
	// files are those that the agent has written, which it may run.
	files    map[string]string
	commands []command
	// budget bounds the texts that one step can start.
	budget int
}

const (
	maxVariable = 4 << 10
	// maxCommand bounds the text that is parsed at once. It is longer than a model's longest reply.
	maxCommand = 512 << 10
)

// commandsOf lists the programs that a shell text starts, and returns the directory in which it ends.
func commandsOf(text, dir string, files map[string]string) ([]command, string) {
	s := &shell{dir: dir, lastDir: dir, files: files, variables: map[string]string{"HOME": sandbox.Home, "IFS": " "}, budget: 200}
	s.run(text)
	return s.commands, s.dir
}

func (s *shell) run(text string) {
	s.budget--
	if s.budget < 0 {
		return
	}
	text = text[:min(len(text), maxCommand)]
	file, err := syntax.NewParser(syntax.RecoverErrors(3)).Parse(strings.NewReader(text), "")
	if err != nil { // A shell runs the lines before the one that it cannot read.
		for line := range strings.Lines(text) {
			if line != text {
				s.run(line)
			}
		}
		return
	}
	syntax.Walk(file, s.visit)
}

func (s *shell) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Subshell:
		defer func(dir string) { s.dir = dir }(s.dir)
		for _, stmt := range n.Stmts {
			syntax.Walk(stmt, s.visit)
		}
		return false
	case *syntax.Assign:
		if n.Name != nil && n.Value != nil {
			s.set(n.Name.Value, s.words(n.Value))
		}
	case *syntax.WordIter:
		s.set(n.Name.Value, s.words(n.Items...))
	case *syntax.Stmt:
		s.statement(n)
	}
	return true
}

func (s *shell) set(name string, words []string) {
	value := strings.Join(words, " ")
	s.variables[name] = value[:min(len(value), maxVariable)]
}

func (s *shell) config() *expand.Config {
	// What is not known is a word, so that a path which starts with it does not start at the root.
	const unknown = "_"
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "PWD" {
				return cmp.Or(s.variables[name], s.dir, unknown)
			}
			return cmp.Or(s.variables[name], unknown)
		}),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, unknown)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

func (s *shell) words(words ...*syntax.Word) []string {
	var texts []string
	for _, word := range words {
		text, _ := expand.Literal(s.config(), word) // What cannot be expanded is empty.
		if _, isVariable := word.Parts[0].(*syntax.ParamExp); isVariable && len(word.Parts) == 1 {
			texts = append(texts, strings.Fields(text)...)
		} else {
			texts = append(texts, text)
		}
	}
	return texts
}

func (s *shell) statement(stmt *syntax.Stmt) {
	c := command{dir: s.dir}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		c.args = s.words(call.Args...)
	}
	for _, r := range stmt.Redirs {
		switch {
		case r.Hdoc != nil:
			c.input, _ = expand.Document(s.config(), r.Hdoc)
		case r.Word == nil || len(r.Word.Parts) == 0:
		case r.Op == syntax.WordHdoc:
			c.input = strings.Join(s.words(r.Word), " ")
		case r.Op == syntax.RdrOut, r.Op == syntax.AppOut, r.Op == syntax.RdrAll:
			target := c.path(strings.Join(s.words(r.Word), " "))
			c.outputs = append(c.outputs, transcript.Write{Path: target, Whole: r.Op != syntax.AppOut})
		}
	}
	for i, output := range c.outputs {
		c.outputs[i].Text = cmp.Or(c.input, strings.ReplaceAll(strings.Join(c.args[min(1, len(c.args)):], " "), `\n`, "\n"))
		s.files[output.Path] = c.outputs[i].Text
	}
	s.start(c)
}

var (
	wrappers = []string{"sudo", "env", "timeout", "nohup", "time", "command", "exec",
		"nice", "stdbuf", "xargs", "setsid", "busybox"}
	wrapperWord = regexp.MustCompile(`^(?:-.*|\w+=.*|[\d.]+[smh]?|\{\})$`)
	commandFlag = regexp.MustCompile(`^-[a-z]*c$`)
	// spawned finds the commands that a program hands to a shell, as a text or as a list of words.
	spawned = regexp.MustCompile(`\b(?:system|popen|Popen|run|call|check_output|check_call|getoutput|execSync|exec)` +
		`\(\s*f?("[^"\n]+"|'[^'\n]+'|\[[^\]]+\])`)
)

// start takes a command whose args still begin with the program.
func (s *shell) start(c command) {
	program := ""
	c.name = ""
	if len(c.args) > 0 {
		program = strings.ReplaceAll(c.args[0], `\`, "")
		c.args = c.args[1:]
		c.name = path.Base(program)
	}
	first := append(c.operands(), "")[0]
	last := &command{}
	if len(s.commands) > 0 {
		last = &s.commands[len(s.commands)-1]
	}
	switch {
	case c.name == "command" && slices.Contains(c.args, "-v"):
		return
	case slices.Contains(wrappers, c.name), first == "run" && slices.Contains([]string{"uv", "poetry"}, c.name):
		for len(c.args) > 0 && (wrapperWord.MatchString(c.args[0]) || c.args[0] == "run") {
			if slices.Contains([]string{"-s", "-u", "-g", "-I", "--with"}, c.args[0]) && len(c.args) > 1 {
				c.args = c.args[1:]
			}
			c.args = c.args[1:]
		}
		if c.name == "xargs" && last.name == "find" {
			last.args = slices.Concat(last.args, []string{"-exec"}, c.args)
		}
		s.start(c)
		return
	case c.name == "popd", c.name == "cd" && slices.Contains(c.args, "-"):
		s.dir, s.lastDir = s.lastDir, s.dir
	case c.name == "cd" || c.name == "pushd":
		s.lastDir = s.dir
		s.dir = c.path(cmp.Or(first, sandbox.Home))
	case c.name == "eval":
		s.run(strings.Join(c.args, " "))
	case slices.Contains([]string{"sh", "bash", "zsh", "dash", "source", "."}, c.name):
		dir := s.dir
		switch flag := slices.IndexFunc(c.args, commandFlag.MatchString); {
		case flag >= 0 && flag+1 < len(c.args):
			s.run(c.args[flag+1])
		case first+c.input == "" && (last.name == "echo" || last.name == "printf" || last.name == "cat"):
			s.run(last.input + strings.Join(last.operands(), " ")) // It is piped in.
		default:
			s.run(c.input + s.files[c.path(first)])
		}
		s.dir = dir
	case interpreters.MatchString(c.name) && slices.Contains(c.args, "-m"):
		c.args = c.args[slices.Index(c.args, "-m")+1:]
		s.start(c)
		return
	case interpreters.MatchString(c.name):
		c.input += s.files[c.path(first)] + "\n" + strings.Join(c.args, "\n")
		for _, match := range spawned.FindAllStringSubmatch(c.input, -1) {
			if strings.HasPrefix(match[1], "[") {
				s.run(strings.NewReplacer(",", " ", "\n", " ").Replace(strings.Trim(match[1], "[]")))
			} else {
				s.run(match[1][1 : len(match[1])-1])
			}
		}
	case strings.Contains(program, "/"):
		s.run(s.files[c.path(program)])
	}
	s.commands = append(s.commands, c)
}
