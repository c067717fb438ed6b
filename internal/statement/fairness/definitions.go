package fairness

import (
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

var (
	// function and declared capture the name that a line defines. Their languages are told apart by shape alone.
	function = regexp.MustCompile(`^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|const|unsafe|public|protected|private|static|final|abstract)\s+)*(?:def|fn|function\*?|func(?:\s*\([^)]*\))?)\s+([\w$]+)` +
		`|^\s*(?:(?:public|protected|private|static|async|get|set)\s+)+(?:[\w<>\[\],.?]+\s+)*([\w$]+)\s*\(|^\s*([\w$]+)\s*\([^()]*\)\s*(?::[^=;]+)?\{\s*$` +
		`|^(?:export\s+)?(?:const|let|var)\s+([\w$]+)\s*=\s*(?:async\s*)?(?:function\b|(?:<[^()]*>)?\([^()]*\)\s*(?::[^=]+)?=>|\w+\s*=>)`)
	// bareMethod is Java's, with no modifier before its type.
	bareMethod = regexp.MustCompile(`^\s*(?:void|int|long|boolean|double|float|char|byte|short|[A-Z<][\w<>,.? ]*?)(?:\[\])*\s+(\w+)\s*\([^()]*\)\s*(?:throws [\w, .]+)?[{;]\s*$`)
	alias      = regexp.MustCompile(`^\s*(?:export\s+|pub\s+)?type\s`)
	declared   = regexp.MustCompile(`^\s*(?:(?:export|default|pub(?:\(\w+\))?|public|protected|static|final|abstract)\s+)*(?:class|type|struct|enum|trait|interface|record)\s+([\w$]+)` +
		`|^(?:export\s+|\s*pub\s+)?(?:const|var|let|static)\s+([\w$]+)|^([A-Za-z_]\w*)\s*(?::[^=]+)?=[^=]|^\s*(?:self|this|[\w.]*exports)\.([\w$]+)\s*(?::[^=]+)?=[^=]`)
	// member is a field or a constant, which tests reach after a dot or as a key.
	member = regexp.MustCompile(`^(?:\t| {2}| {4})(?:pub\s+|readonly\s+)?([A-Za-z_]\w*)(?:\??:\s*[A-Za-z]|\s+=\s|\s+[\w.*\[\]]+\s*(?:""|=.*)?$)`)
	// qualified is a member of Java's, PHP's or TypeScript's that starts with its modifiers.
	qualified = regexp.MustCompile(`^\s+(?:(?:public|protected|static|const)\s+)(?:[\w<>\[\],.?|\\]+\s+)*\$?(\w+)\s*(?:[=;]|\??:\s)`)
	// listed are the names that start a line of a Go struct, interface or block of constants, or of an enum.
	listed  = regexp.MustCompile(`^\s+(?:case\s+)?(\w+(?:,\s*\w+)*)(?:[\s(,;{]|$)`)
	listing = regexp.MustCompile(`^(?:const|var) \($|^type \w.* (?:struct|interface) \{$|\benum\s+\w+.*\{$`)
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
	// isText says that a test may have it in a string. One without a signature is a value.
	isText bool
}

func captured(pattern *regexp.Regexp, code string) string {
	if match := pattern.FindStringSubmatch(code); match != nil && !keyword.MatchString(strings.Join(match[1:], "")) {
		return strings.Join(match[1:], "")
	}
	return ""
}

// definitions lists those in a change's added lines.
func definitions(c change) (found []definition) {
	owner := ""
	inSignature := ""
	inList := false
	for i, l := range c.lines {
		add := func(name, signature, before, after string) {
			place := l.file
			if owner != "" && owner != name && strings.TrimLeft(l.code, " \t") != l.code {
				place += ", in " + owner
			}
			if l.op == gitdiff.OpAdd {
				found = append(found, definition{name, place + ": " + signature, before == "", regexp.MustCompile(before + `\b` + regexp.QuoteMeta(name) + `\b` + after), l, owner, false})
			}
		}
		if l.op == gitdiff.OpDelete {
			continue
		} else if l.number == 0 || l.code != "" && strings.TrimLeft(l.code, " \t") == l.code && inSignature == "" {
			owner = ""
			inSignature = ""
			inList = false
		}
		head := strings.TrimSpace(value.ReplaceAllString(l.code, ""))
		name := captured(function, l.code)
		if name == "" && l.syntax().BareMethods {
			name = captured(bareMethod, l.code)
		}
		if name != "" {
			inList = false
			inSignature = signatureAt(c.lines[i:])
			add(name, inSignature, "", "")
		} else if name := captured(declared, l.code); name != "" && strings.HasSuffix(head, "."+name) {
			add(name, head, `\.`, "")
		} else if name != "" && alias.MatchString(l.code) {
			add(name, strings.Trim(l.bare, " \t{;"), "(?:)", "")
		} else if name != "" {
			add(name, head, "(?:)", "")
		} else if inSignature == "" {
			for _, name := range members(l, inList) {
				if signature := strings.Trim(strings.Join(strings.Fields(head), " "), ","); inList && owner == "" && l.syntax().ConstantBlocks {
					add(name, signature, "(?:)", "")
				} else if !inList || l.syntax().TypedLists {
					add(name, signature, reached, afterMember(l, inList))
				} else { // The arguments of an enum's constant are its value.
					add(name, name, reached, "")
				}
			}
		}
		inList = listing.MatchString(strings.TrimSpace(l.code)) || inList && !strings.HasPrefix(strings.TrimSpace(l.code), "}") && lastOf(l.code) != ";"
		if name := captured(declared, l.code); name != "" && !strings.Contains(l.code, "=") {
			owner = name
		}
		if inSignature != "" && l.syntax().KeywordArguments {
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

// reached is what stands before a member where a test uses it.
const reached = `(?:\.|->|::\$?|^\s*|[{,(]\s*)`

// afterMember tells a member's use from a test's own variable of that name.
func afterMember(l line, inList bool) string {
	if inList || l.syntax().BareFields {
		return ""
	}
	return `\s*[^\s=]`
}

// members are the fields or constants that a line defines.
func members(l line, inList bool) []string {
	if match := listed.FindStringSubmatch(l.code); inList && match != nil {
		return identifier.FindAllString(match[1], -1)
	}
	isLocal := strings.HasPrefix(strings.TrimSpace(l.code), "const ") && !l.syntax().ClassConstants
	if name := captured(qualified, l.code); name != "" && !isLocal {
		return []string{name}
	}
	return strings.Fields(captured(member, l.code))
}
