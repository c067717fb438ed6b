package fairness

import (
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

var (
	// function and declared capture the name that a line defines. Their languages are told apart by shape alone.
	function = regexp.MustCompile(`^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|const|unsafe|public|protected|private|static|final|abstract)\s+)*(?:def|fn|function\*?|func(?:\s*\([^)]*\))?)\s+([\w$]+)` +
		`|^\s*(?:(?:public|protected|private|static|async|get|set)\s+)+(?:[\w<>\[\],.?]+\s+)*([\w$]+)\s*\(|^\s*([\w$]+)\s*\([^()]*\)\s*\{\s*$`)
	declared = regexp.MustCompile(`^\s*(?:(?:export|default|pub(?:\(\w+\))?|public|protected|static|final|abstract)\s+)*(?:class|type|struct|enum|trait|interface|record)\s+([\w$]+)` +
		`|^(?:export\s+|\s*pub\s+|\s*public\s+(?:static\s+)?(?:final\s+)?)?(?:const|var|let|static)\s+([\w$]+)|^([A-Za-z_]\w*)\s*(?::[^=]+)?=[^=]|^\s*(?:self|this|[\w.]*exports)\.([\w$]+)\s*(?::[^=]+)?=[^=]`)
	// member is a field or a constant, which tests reach after a dot or as a key.
	member  = regexp.MustCompile(`^(?:\t| {2}| {4})(?:pub\s+|readonly\s+)?([A-Za-z_]\w*)(?:\??:\s*[A-Za-z]|\s+=\s|\s+[\w.*\[\]]+\s*(?:""|=.*)?$)`)
	keyword = regexp.MustCompile(`^(?:if|for|while|switch|catch|return|else|case|default|defer|go|function|raise|import|from|assert|del|yield|try|with|break|continue|__\w+__)$`)
	// parameter is one that a caller can name.
	parameter = regexp.MustCompile(`(?:^|[(,])\s*([a-z_]\w*)\s*(?::[^=,]+)?=[^=]`)
	option    = regexp.MustCompile(`^(?:--[a-z][\w-]+|[A-Za-z]\w*[_-]\w[\w-]*)$`)
	value     = regexp.MustCompile(`(?s)\s*(?::?=.*|\{.*|;\s*|:\s*[\w.]+\(.*)$`)
)

// definition is a name that the fix brings, with how a test would use it.
type definition struct {
	name, signature string
	isFunction      bool
	use             *regexp.Regexp
	at              line
	// owner is the type that it may belong to.
	owner string
}

func captured(pattern *regexp.Regexp, code string) string {
	if match := pattern.FindStringSubmatch(code); match != nil && !keyword.MatchString(strings.Join(match[1:], "")) {
		return strings.Join(match[1:], "")
	}
	return ""
}

// definitions lists those in a change's added lines.
func definitions(c change) (found []definition) {
	owner, inSignature := "", ""
	for i, l := range c.lines {
		add := func(name, signature, before, after string) {
			place := l.file
			if owner != "" && owner != name && strings.TrimLeft(l.code, " \t") != l.code {
				place += ", in " + owner
			}
			if l.op == gitdiff.OpAdd {
				found = append(found, definition{name, place + ": " + signature, before == "", regexp.MustCompile(before + `\b` + regexp.QuoteMeta(name) + `\b` + after), l, owner})
			}
		}
		if l.op == gitdiff.OpDelete {
			continue
		} else if l.number == 0 || l.code != "" && strings.TrimLeft(l.code, " \t") == l.code && inSignature == "" {
			owner, inSignature = "", ""
		}
		head := strings.TrimSpace(value.ReplaceAllString(l.code, ""))
		if name := captured(function, l.code); name != "" {
			inSignature = signatureAt(c.lines[i:])
			add(name, inSignature, "", "")
		} else if name := captured(declared, l.code); name != "" && strings.HasSuffix(head, "."+name) {
			add(name, head, `\.`, "")
		} else if name != "" {
			add(name, head, "(?:)", "")
		} else if name := captured(member, l.code); name != "" && inSignature == "" {
			add(name, strings.Join(strings.Fields(head), " "), `(?:\.|^\s*|[{,(]\s*)`, map[bool]string{true: "", false: `\s*[^\s=]`}[strings.HasSuffix(l.file, ".go")])
		}
		if name := captured(declared, l.code); name != "" && !strings.Contains(l.code, "=") {
			owner = name
		}
		if inSignature != "" && strings.HasSuffix(l.file, ".py") {
			for _, match := range parameter.FindAllStringSubmatch(l.code, -1) {
				add(match[1], inSignature, `[(,\s]`, `=`)
			}
		}
		if end := lastOf(l.code); end == ":" || end == "{" || end == "}" || end == ";" {
			inSignature = ""
		}
	}
	return found
}

// signatureAt joins a function's lines up to its body.
func signatureAt(lines []line) string {
	text, depth := "", 0
	var texts []string
	for _, l := range lines {
		if l.op == gitdiff.OpDelete {
			continue
		} else if l.number == 0 && text != "" {
			break
		}
		texts = append(texts, l.texts...)
		for i, c := range l.code {
			switch isBody := c == ':' && strings.HasSuffix(l.file, ".py") || c == ';' || c == '{' && !strings.HasPrefix(l.code[i:], "{}"); {
			case c == '(' || c == '[':
				depth++
			case c == ')' || c == ']':
				depth--
			case isBody && depth == 0:
				return withTexts(text+l.code[:i], texts)
			}
		}
		if text += l.code + " "; depth <= 0 {
			break
		}
	}
	return withTexts(text, texts)
}

// withTexts puts the strings back into code, on one line.
func withTexts(code string, texts []string) string {
	parts := strings.Split(strings.Join(strings.Fields(code), " "), `""`)
	for i := range min(len(texts), len(parts)-1) {
		parts[i] += `"` + texts[i] + `"`
	}
	return strings.Join(parts, "")
}
