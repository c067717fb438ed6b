package transcript

import (
	"maps"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/fixmine/fixmine/internal/language"
)

// script is a JavaScript program that calls an agent's tools, as in Codex's code mode.
// It is read without regard to the order of its steps: a variable has each value that it is ever given.
type script struct {
	nodes []js.INode
	// given holds the expressions that each variable takes its values from.
	given map[*js.Var][]js.IExpr
	// open are the variables whose values are being worked out, and budget bounds that work.
	open   map[*js.Var]bool
	budget int
}

// maxScript bounds the programs that are parsed. A model's longest reply is shorter.
const maxScript = 1 << 20

// scriptAction is what a program asks of the tools. One that cannot be parsed has not run.
func scriptAction(text string) Action {
	var action Action
	if len(text) > maxScript {
		return action
	}
	tree, err := js.Parse(parse.NewInputString(text), js.Options{Inline: true})
	if err != nil {
		return action
	}
	s := &script{given: map[*js.Var][]js.IExpr{}, open: map[*js.Var]bool{}}
	js.Walk(s, tree)
	for _, node := range s.nodes {
		s.assign(node)
	}
	for _, node := range s.nodes {
		if call, ok := node.(*js.CallExpr); ok {
			s.budget = stepBudget
			s.pass(call)
		}
	}
	for _, node := range s.nodes {
		s.budget = stepBudget
		switch n := node.(type) {
		case *js.ObjectExpr:
			action.Commands = append(action.Commands, s.commands(n)...)
		case *js.CallExpr:
			s.call(n, &action)
		}
	}
	seen := map[string]bool{}
	action.Commands = slices.DeleteFunc(action.Commands, func(command string) bool {
		again := seen[command]
		seen[command] = true
		return again
	})
	return action
}

// Enter lists the nodes for [js.Walk].
func (s *script) Enter(node js.INode) js.IVisitor {
	s.nodes = append(s.nodes, node)
	return s
}

// Exit is for [js.Walk].
func (*script) Exit(js.INode) {}

// assign notes the values that a node gives to variables.
func (s *script) assign(node js.INode) {
	switch n := node.(type) {
	case *js.BindingElement:
		s.bind(n.Binding, n.Default)
	case *js.FuncDecl:
		if n.Name != nil {
			s.bind(n.Name, n)
		}
	case *js.BinaryExpr:
		variable, ok := n.X.(*js.Var)
		if ok && n.Op == js.EqToken {
			s.bind(variable, n.Y)
		} else if ok && n.Op == js.AddEqToken {
			s.bind(variable, &js.BinaryExpr{Op: js.AddToken, X: variable, Y: n.Y})
		}
	case *js.ForOfStmt:
		if declared, ok := n.Init.(*js.VarDecl); ok && len(declared.List) > 0 {
			s.bind(declared.List[0].Binding, elementOf(n.Value))
		}
	}
}

// pass gives a call's arguments to the program's own functions.
func (s *script) pass(call *js.CallExpr) {
	var arguments []js.IExpr
	for _, argument := range call.Args.List {
		arguments = append(arguments, argument.Value)
	}
	function := call.X
	receiver, method := methodOf(call)
	if slices.Contains([]string{"map", "flatMap", "forEach"}, method) && len(arguments) > 0 {
		function = arguments[0]
		arguments = []js.IExpr{elementOf(receiver)}
	}
	for _, value := range s.values(function) {
		var parameters []js.BindingElement
		switch f := value.(type) {
		case *js.ArrowFunc:
			parameters = f.Params.List
		case *js.FuncDecl:
			parameters = f.Params.List
		}
		for i := range min(len(parameters), len(arguments)) {
			s.bind(parameters[i].Binding, arguments[i])
		}
	}
}

func (s *script) bind(target js.IBinding, value js.IExpr) {
	if value == nil {
		return
	}
	switch t := target.(type) {
	case *js.Var:
		s.given[declared(t)] = append(s.given[declared(t)], value)
	case *js.BindingArray:
		for _, element := range t.List {
			s.bind(element.Binding, elementOf(value))
		}
	case *js.BindingObject:
		for _, item := range t.List {
			if item.Key != nil {
				s.bind(item.Value.Binding, &js.DotExpr{X: value, Y: item.Key.Literal})
			}
		}
	}
}

// commands returns those of an object that has the form of a shell tool's arguments.
func (s *script) commands(object *js.ObjectExpr) []string {
	var commands []string
	var enter string
	if dirs := s.texts(s.property(object, "workdir")...); len(dirs) > 0 {
		enter = "cd " + language.Quote(dirs[0]) + "\n"
	}
	for _, key := range []string{"cmd", "command", "chars"} {
		for _, value := range s.values(s.property(object, key)...) {
			texts := s.texts(value)
			if list, ok := value.(*js.ArrayExpr); ok {
				texts = s.joined(list, " ", language.Quote)
			}
			for _, text := range texts {
				if text != "" && text != unknown {
					commands = append(commands, enter+text)
				}
			}
		}
	}
	return commands
}

// call adds a patch, or a use of a tool that reaches the web.
func (s *script) call(call *js.CallExpr, action *Action) {
	receiver, method := methodOf(call)
	tools, _ := receiver.(*js.Var)
	for _, argument := range call.Args.List {
		if method == "apply_patch" {
			for _, patch := range s.texts(argument.Value) {
				action.Writes = append(action.Writes, PatchWrites(patch)...)
			}
		} else if tools != nil && string(tools.Name()) == "tools" && webTool.MatchString(method) {
			action.Web = true
			action.Query = strings.TrimSpace(action.Query + " " + s.wordsIn(argument.Value))
		}
	}
}

// wordsIn returns each text that an expression holds, at any depth.
func (s *script) wordsIn(expression js.IExpr) string {
	words := map[string]bool{}
	for _, value := range s.values(expression) {
		inner := &script{}
		js.Walk(inner, value)
		for _, node := range inner.nodes {
			if key, ok := node.(*js.LiteralExpr); ok && key.TokenType == js.IdentifierToken {
				continue
			}
			if part, ok := node.(js.IExpr); ok {
				for _, text := range s.texts(part) {
					words[text] = true
				}
			}
		}
	}
	delete(words, unknown)
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}
