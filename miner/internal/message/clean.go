package message

import (
	"regexp"
	"strings"
)

const (
	// forgeURL leads to a pull request, an issue, a review or a commit.
	forgeURL = `<?https?://[^\s<>()]*/(?:pulls?|pull-requests|pullrequest|merge_requests|issues?|discussions|commits?|compare|cl|\+)/[^\s<>()]*[^\s<>().,;:]>?`
	// ticket has no leading zero, which spares most colours.
	ticket    = `(?:\b[\w.-]+/[\w./-]+[#!]|\b[\w-]{2,}#|\B[#!]|\b(?:GH|PR)[- ]?#?)[1-9]\d{0,5}\b`
	reference = `(?:(?:(?:issues?|bugs?|tickets?|PRs?|pull requests?|MRs?):? )?(?:` + forgeURL + `|` + ticket + `)|\bpull request \d+\b)`
	several   = reference + `(?:(?:,? and|,|/)? ?` + reference + `)*`
	pointer   = `\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|refs?|references?|see(?: also)?|updates|part of|relate[sd](?: to)?|follow[- ]?up(?: to)?)`
	// gap stands where a reference was, until the words around it are tidied.
	gap = "\x00"
)

var (
	trailer = regexp.MustCompile(`(?i)^\s*(?:[a-z]+(?:-[a-z]+)*-by|change-id|reviewed-on|pr-url|(?:github-)?pull[- ]request(?: resolved)?|` +
		`github-last-rev|cc|gitorigin-revid|piperorigin-revid|git-svn-id|differential revision|auto-submit|run-trybot|[a-z-]*trybot-result|` +
		`made-with|(?:claude|agent)-[a-z-]+):\s`)
	generated = regexp.MustCompile(`^\s*(?:\(cherry picked from commit .*|See merge request \S+|This reverts commit .*|changes made to [0-9a-f]{40}\.|-{5,}|` +
		squashHeading + `|commit [0-9a-f]{40}|Author: .*<.*>|Date: +\w{3} \w{3} .*|#\s*Conflicts:|#\t.*|` +
		`(?:\* )?(?:(?:fixup|squash)! .*|(?:\[[^\]]*\] )?Merge pull request #\d+ from \S+|Merge (?:remote-tracking )?branch '.*|\[pre-commit\.ci\] auto fixes .*)|` +
		`for more information, see https://pre-commit\.ci|\W*Generated with \[.*)\s*$`)

	link       = regexp.MustCompile(`(?i)\[([^\]]*)\]\(` + forgeURL + `\)`)
	references = regexp.MustCompile(`(?i)` + several)
	hash       = regexp.MustCompile("(?:(?i:commit) |[\\w./-]+@)?`*\\b[0-9a-f]{7,40}\\b`*")
	// inCode is all that is taken out of code, where short hex and #1 are data.
	inCode = regexp.MustCompile(`(?i)` + forgeURL + `|\b[0-9a-f]{40}\b`)
	span   = regexp.MustCompile("`+[^`]+`+")

	emptyBrackets = regexp.MustCompile(`(?i) ?[(\[](?:` + pointer + `:? ?)?\x00[\x00, ]*(?:follow[- ]?up)?[)\]]`)
	emptyClause   = regexp.MustCompile(`(?i)(^[\s*-]*|[.!?] +|[,;] +)(?:` + pointer + `:? ?\x00(?:[.,;:]+ *| *$))+`)
	emptyPhrase   = regexp.MustCompile(`(?i)(?: (?:in|by|from|of|to|since|via|for|with|at))? ?\x00`)
	wordless      = regexp.MustCompile(`^[\s\p{P}]*$`)
)

// isBookkeeping reports whether a whole line is a trailer or a tool's note.
func isBookkeeping(line string) bool {
	return trailer.MatchString(line) || generated.MatchString(line)
}

// paragraphs returns text without bookkeeping, and without the numbers, hashes
// and URLs that lead to the fix. A fenced block is never split.
func paragraphs(text string) []string {
	var result, lines []string
	flush := func() {
		if len(lines) > 0 {
			result, lines = append(result, strings.Join(lines, "\n")), nil
		}
	}
	// A fence that is never closed is no reason to keep the trailers below it.
	fences := strings.Count("\n"+text, "\n```") &^ 1
	for line := range strings.SplitSeq(strings.ReplaceAll(text, gap, ""), "\n") {
		isFence := fences > 0 && strings.HasPrefix(line, "```")
		if isFence {
			fences--
		}
		switch line = strings.TrimRight(line, " \t\r"); {
		case isFence || fences%2 == 1:
			lines = append(lines, inCode.ReplaceAllString(line, ""))
		case line == "":
			flush()
		case !isBookkeeping(line):
			if cleaned := cleanLine(line); cleaned == line || !wordless.MatchString(cleaned) {
				lines = append(lines, cleaned)
			}
		}
	}
	flush()
	return result
}

func cleanLine(line string) string {
	var marked strings.Builder
	end := 0
	for _, at := range span.FindAllStringIndex(line, -1) {
		if strings.Trim(line[at[0]:at[1]], "`0123456789abcdef") == "" {
			continue // Hex alone is how people quote a hash.
		}
		marked.WriteString(mark(line[end:at[0]]))
		marked.WriteString(inCode.ReplaceAllString(line[at[0]:at[1]], ""))
		end = at[1]
	}
	marked.WriteString(mark(line[end:]))
	cleaned := marked.String()
	if !strings.Contains(cleaned, gap) {
		return cleaned
	}
	cleaned = emptyBrackets.ReplaceAllString(cleaned, "")
	cleaned = emptyClause.ReplaceAllString(cleaned, "$1")
	cleaned = emptyPhrase.ReplaceAllString(cleaned, "")
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return indent + strings.TrimRight(strings.TrimLeft(cleaned, " \t:,"), " ,;")
}

// mark puts a gap in place of each reference in prose.
func mark(prose string) string {
	if !strings.ContainsAny(prose, "0123456789/") {
		return prose
	}
	prose = references.ReplaceAllString(link.ReplaceAllString(prose, "$1"), gap)
	var marked strings.Builder
	end := 0
	for _, at := range hash.FindAllStringIndex(prose, -1) {
		if isHash(prose[:at[0]], prose[at[0]:at[1]], prose[at[1]:]) {
			marked.WriteString(prose[end:at[0]] + gap)
			end = at[1]
		}
	}
	return marked.String() + prose[end:]
}

// isHash tells a commit's hash from a number, a word such as "defaced", a
// name such as "ed25519", a colour, and part of a UUID.
func isHash(before, match, after string) bool {
	at := strings.LastIndexAny(match, " @")
	digits := strings.Trim(match[at+1:], "`")
	if len(digits) == 40 || at >= 0 && strings.ContainsAny(digits, "0123456789") {
		return true
	}
	joined := strings.HasSuffix(before, "-") || strings.HasSuffix(before, "#") || strings.HasPrefix(after, "-")
	return !joined && len(digits) <= 12 && digits != "ed25519" &&
		strings.ContainsAny(digits, "0123456789") && strings.ContainsAny(digits, "abcdef")
}
