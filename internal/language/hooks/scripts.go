package hooks

import (
	"regexp"
	"slices"
	"strings"
)

// Gradle's and Vite's settings are programs, so their parts are found as statements:
// from a word that names the runner to the end of the brackets that it opens.

// statement is a range of a script.
type statement struct {
	start, end int
	// head is the text that the pattern has matched.
	head string
}

// statements finds those that start with the pattern's first group.
func statements(script string, pattern *regexp.Regexp) (found []statement) {
	for _, match := range pattern.FindAllStringSubmatchIndex(script, -1) {
		start := match[2]
		headEnd := match[3]
		if len(found) == 0 || start >= found[len(found)-1].end {
			found = append(found, statement{start, statementEnd(script, start), squeeze(script[start:headEnd])})
		}
	}
	return found
}

var stringOrComment = regexp.MustCompile(`^(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|(?s:/\*.*?\*/))`)

// statementEnd returns the end of the line or of the enclosing block, or the place after a comma that follows a block.
func statementEnd(script string, at int) int {
	depth := 0
	for ; at < len(script); at++ {
		switch c := script[at]; {
		case c == '"' || c == '\'' || c == '/':
			at += max(len(stringOrComment.FindString(script[at:]))-1, 0)
		case c == '(' || c == '[' || c == '{':
			depth++
		case depth == 0 && (c == '\n' || c == ')' || c == ']' || c == '}'):
			return at
		case depth == 0 && c == ',' && script[at-1] == '}':
			return at + 1
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return len(script)
}

func textsOf(script string, found []statement) (texts []string) {
	for _, s := range found {
		texts = append(texts, script[s.start:s.end])
	}
	return texts
}

// swap replaces each statement of script by the next one of version that has the same head, or
// by nothing. It returns those of version that found no place.
func swap(script, version string, pattern *regexp.Regexp) (swapped string, left []statement) {
	left = statements(version, pattern)
	var out strings.Builder
	copied := 0
	for _, own := range statements(script, pattern) {
		out.WriteString(script[copied:own.start])
		copied = own.end
		if i := slices.IndexFunc(left, func(other statement) bool { return other.head == own.head }); i >= 0 {
			out.WriteString(version[left[i].start:left[i].end])
			left = slices.Delete(left, i, i+1)
		}
	}
	return out.String() + script[copied:], left
}

type viteConfig struct{}

var viteTest = regexp.MustCompile(`[\s{,](test\s*:\s*\{|test\s*:\s*\w)`)

func (viteConfig) Part(text string) Part {
	return Part{Runner: strings.TrimSuffix(squeeze(textsOf(text, statements(text, viteTest))...), ",")}
}

func (viteConfig) Merge(text, version string) (string, bool) {
	merged, left := swap(text, version, viteTest)
	return merged, len(left) == 0 && text != ""
}

type gradle struct{}

var (
	gradleRunner = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*((?:tasks\.)?test\b|testing\b|` +
		`(?:tasks\.)?(?:withType|named|getByName)[(<]["']?[tT]est\b|[\w.]*(?:ignoreFailures|useJUnit|useTestNG))`)
	gradleTestDependency = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*(test\w*(?:Implementation|Compile|CompileOnly|Runtime|RuntimeOnly|Api))\b`)
	gradleDependency     = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*(implementation|api|compileOnly|runtimeOnly)\b`)
	gradleVersion        = regexp.MustCompile(`(["'][^"':]+:[^"':]+):[^"']*`)
)

// dependencyNames returns the statements that name the main code's dependencies, without versions.
func dependencyNames(script string) (names []string) {
	for _, text := range textsOf(script, statements(script, gradleDependency)) {
		names = append(names, squeeze(gradleVersion.ReplaceAllString(text, "$1")))
	}
	return names
}

func (gradle) Part(text string) Part {
	needs := append(textsOf(text, statements(text, gradleTestDependency)), dependencyNames(text)...)
	return Part{Runner: squeeze(textsOf(text, statements(text, gradleRunner))...), Needs: squeeze(needs...)}
}

func (gradle) Merge(text, version string) (string, bool) {
	merged, settings := swap(text, version, gradleRunner)
	for _, s := range settings {
		if s.start > 0 && version[s.start-1] != '\n' { // It belongs inside a block.
			return "", false
		}
		merged += "\n" + version[s.start:s.end] + "\n"
	}
	merged, needs := swap(merged, version, gradleTestDependency)
	own := dependencyNames(text)
	for i, name := range dependencyNames(version) {
		if !slices.Contains(own, name) {
			needs = append(needs, statements(version, gradleDependency)[i])
		}
	}
	if len(needs) > 0 {
		merged += "\ndependencies {\n" + strings.Join(textsOf(version, needs), "\n") + "\n}\n"
	}
	return merged, text != ""
}
