package commits

import (
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/statement"
)

// Statement joins the messages of one change into a problem statement. It keeps
// each paragraph once, since merges and squashes repeat their commits.
func Statement(messages []Message) string {
	var kept []string
	seen := map[string]bool{}
	for _, m := range messages {
		for _, paragraph := range paragraphs(m.Text) {
			plain := strings.Trim(strings.ReplaceAll(paragraph, "`", ""), "*. ")
			key := strings.ToLower(strings.Join(strings.Fields(plain), " "))
			if !seen[key] {
				seen[key] = true
				kept = append(kept, paragraph)
			}
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n\n"))
}

var (
	trailer = regexp.MustCompile(`(?i)^\s*(?:[a-z]+(?:-[a-z]+)*-by|change-id|reviewed-on|pr-url|` +
		`(?:github-)?pull[- ]request(?: resolved)?|github-last-rev|cc|gitorigin-revid|piperorigin-revid|git-svn-id|` +
		`differential revision|auto-submit|run-trybot|[a-z-]*trybot-result|` +
		`related work items?|made-with|(?:claude|agent)-[a-z-]+):\s`)
	generated = regexp.MustCompile(`^\s*(?:\(cherry picked from commit .*|See merge request \S+|This reverts commit .*|` +
		`changes made to [0-9a-f]{40}\.|-{5,}|` + squashHeading + `|commit [0-9a-f]{40}|` +
		`Author: .*<.*>|Date: +\w{3} \w{3} .*|#\s*Conflicts:|#\t.*|` +
		`(?:\* )?(?:(?:fixup|squash)! .*|(?:\[[^\]]*\] )?Merge pull request #\d+ from \S+|` +
		`Merge (?:remote-tracking )?branch '.*|\[pre-commit\.ci\] auto fixes .*)|` +
		`for more information, see https://pre-commit\.ci|\W*Generated with \[.*)\s*$`)
)

// isBookkeeping reports whether a whole line is a trailer or a tool's note.
func isBookkeeping(line string) bool {
	return trailer.MatchString(line) || generated.MatchString(line)
}

// paragraphs returns text without bookkeeping, and without the numbers, hashes
// and URLs that lead to the fix. A fenced block is never split.
func paragraphs(text string) []string {
	clues := statement.Clues{All: true}
	var result, lines []string
	flush := func() {
		if len(lines) > 0 {
			result = append(result, strings.Join(lines, "\n"))
			lines = nil
		}
	}
	// The count is rounded down to even, so that an unclosed fence does not protect the trailers below it.
	fences := strings.Count("\n"+text, "\n```") &^ 1
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\x00", ""), "\n") {
		isFence := fences > 0 && strings.HasPrefix(line, "```")
		if isFence {
			fences--
		}
		line = strings.TrimRight(line, " \t\r")
		switch {
		case isFence || fences%2 == 1:
			lines = append(lines, clues.FromCode(line))
		case line == "":
			flush()
		case !isBookkeeping(line):
			if cleaned, ok := clues.FromLine(line); ok {
				lines = append(lines, cleaned)
			}
		}
	}
	flush()
	return result
}
