package transcript

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/fixmine/fixmine/internal/language"
)

const (
	// unknown stands for a text that only running the program would give. To a shell it is a plain word.
	unknown = "_"
	// stepBudget bounds the expressions that are looked at for one step, and maxTexts the texts that one can have.
	stepBudget = 5000
	maxTexts   = 64
)

func declared(variable *js.Var) *js.Var {
	for variable.Link != nil {
		variable = variable.Link
	}
	return variable
}

// elementOf stands for any element of a list.
func elementOf(list js.IExpr) js.IExpr { return &js.IndexExpr{X: list} }

// methodOf returns a and "b" for the call a.b() or a["b"]().
func methodOf(call *js.CallExpr) (receiver js.IExpr, method string) {
	switch callee := call.X.(type) {
	case *js.DotExpr:
		return callee.X, callee.Y.String()
	case *js.IndexExpr:
		return callee.X, literalText(callee.Y.String())
	}
	return nil, call.X.String()
}

// values follows variables, choices and members to the expressions that make values.
func (s *script) values(expressions ...js.IExpr) []js.IExpr {
	var found []js.IExpr
	for _, expression := range expressions {
		s.each(expression, func(value js.IExpr) { found = append(found, value) })
	}
	return found
}

// each visits a value while the variables that lead to it are open, so that `a += "x"` comes to an end.
func (s *script) each(expression js.IExpr, visit func(js.IExpr)) {
	s.budget--
	if expression == nil || s.budget < 0 {
		return
	}
	var sources []js.IExpr
	switch e := expression.(type) {
	case *js.Var:
		s.eachGiven(declared(e), visit)
	case *js.GroupExpr:
		sources = []js.IExpr{e.X}
	case *js.CondExpr:
		sources = []js.IExpr{e.X, e.Y}
	case *js.DotExpr:
		sources = s.members(e.X, e.Y.String())
	case *js.IndexExpr:
		sources = s.members(e.X, "")
	case *js.BinaryExpr:
		if e.Op == js.OrToken || e.Op == js.NullishToken {
			sources = []js.IExpr{e.X, e.Y}
		} else {
			visit(e)
		}
	default:
		visit(e)
	}
	for _, source := range sources {
		s.each(source, visit)
	}
}

func (s *script) eachGiven(variable *js.Var, visit func(js.IExpr)) {
	sources := s.given[variable]
	if s.open[variable] { // Its own value goes into it, which is taken to be the first one.
		if len(sources) > 1 {
			s.given[variable] = nil
			s.each(sources[0], visit)
			s.given[variable] = sources
		}
		return
	}
	s.open[variable] = true
	for _, source := range sources {
		s.each(source, visit)
	}
	delete(s.open, variable)
}

// members returns a property of an object. Without a name, it returns each property or element.
func (s *script) members(holder js.IExpr, name string) []js.IExpr {
	var found []js.IExpr
	for _, value := range s.values(holder) {
		switch v := value.(type) {
		case *js.ObjectExpr:
			found = append(found, s.property(v, name)...)
		case *js.ArrayExpr:
			for _, element := range v.List {
				if name == "" && element.Spread {
					found = append(found, elementOf(element.Value))
				} else if name == "" {
					found = append(found, element.Value)
				}
			}
		}
	}
	return found
}

func (s *script) property(object *js.ObjectExpr, name string) []js.IExpr {
	var found []js.IExpr
	for _, property := range object.List {
		if property.Name == nil {
			continue
		}
		key := literalText(string(property.Name.Literal.Data))
		if property.Name.IsComputed() {
			key = strings.Join(s.texts(property.Name.Computed), "")
		}
		if name == "" || key == name {
			found = append(found, property.Value)
		}
	}
	return found
}

// texts returns the texts that the expressions can have.
func (s *script) texts(expressions ...js.IExpr) []string {
	var texts []string
	for _, expression := range expressions {
		before := len(texts)
		s.each(expression, func(value js.IExpr) { texts = append(texts, s.textsOf(value)...) })
		if len(texts) == before {
			texts = append(texts, unknown)
		}
	}
	return texts
}

func (s *script) textsOf(value js.IExpr) []string {
	switch v := value.(type) {
	case *js.LiteralExpr:
		return []string{literalText(string(v.Data))}
	case *js.TemplateExpr:
		return s.template(v)
	case *js.BinaryExpr:
		if v.Op == js.AddToken {
			return combine(s.texts(v.X), s.texts(v.Y))
		}
	case *js.CallExpr:
		return s.returned(v)
	}
	return nil
}

func (s *script) template(t *js.TemplateExpr) []string {
	read := unescape
	if t.Tag != nil { // The usual tag is String.raw.
		read = strings.Clone
	}
	texts := []string{""}
	for _, part := range t.List { // Each part has the marks on both sides of it.
		texts = combine(texts, []string{read(string(part.Value[1 : len(part.Value)-len("${")]))})
		texts = combine(texts, s.texts(part.Expr))
	}
	return combine(texts, []string{read(string(t.Tail[1 : len(t.Tail)-1]))})
}

// returned knows the methods with which a command is usually put together.
func (s *script) returned(call *js.CallExpr) []string {
	var texts []string
	receiver, method := methodOf(call)
	argument := []string{","}
	if len(call.Args.List) > 0 {
		argument = s.texts(call.Args.List[0].Value)
	}
	switch method {
	case "trim", "trimStart", "trimEnd", "toString":
		return s.texts(receiver)
	case "concat":
		return combine(s.texts(receiver), argument)
	case "stringify":
		for _, text := range argument {
			texts = append(texts, language.Quote(text))
		}
	case "join":
		for _, value := range s.values(receiver) {
			if list, ok := value.(*js.ArrayExpr); ok {
				texts = append(texts, s.joined(list, argument[0], strings.Clone)...)
			}
		}
	}
	return texts
}

func (s *script) joined(list *js.ArrayExpr, separator string, spell func(string) string) []string {
	texts := []string{""}
	for i, element := range list.List {
		words := s.texts(element.Value)
		for j, word := range words {
			words[j] = spell(word)
		}
		if i > 0 {
			texts = combine(texts, []string{separator})
		}
		texts = combine(texts, words)
	}
	return texts
}

// combine puts each of the ends after each of the starts, as far as the bounds allow.
func combine(starts, ends []string) []string {
	var texts []string
	size := 0
	for _, start := range starts {
		for _, end := range ends {
			size += len(start) + len(end)
			if len(texts) == maxTexts || size > maxScript {
				return texts
			}
			texts = append(texts, start+end)
		}
	}
	return texts
}

// literalText reads a string in either kind of quotes. Any other literal is its own text.
func literalText(source string) string {
	if len(source) < 2 || source[0] != '"' && source[0] != '\'' {
		return source
	}
	return unescape(source[1 : len(source)-1])
}

var escape = regexp.MustCompile(`(?s)\\(?:x[[:xdigit:]]{2}|u\{[[:xdigit:]]+\}|(?:u[[:xdigit:]]{4}\\)*u[[:xdigit:]]{4}|\r\n|.)`)

// unescape reads JavaScript's escapes, which the parser leaves as they are.
func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		var known string
		if json.Unmarshal([]byte(`"`+sequence+`"`), &known) == nil {
			return known
		}
		rest := sequence[1:]
		if code, err := strconv.ParseInt(strings.Trim(rest[1:], "{}"), 16, 32); err == nil {
			return string(rune(code))
		}
		return strings.TrimLeft(rest, "\r\n") // A line goes on after a backslash.
	})
}
