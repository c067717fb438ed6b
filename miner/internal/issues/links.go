package issues

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/statement"
)

// Link is a reference to an issue that a change solves.
type Link struct {
	Ref
	// Weak marks a guess. It counts only if the change has no other link, and a source knows the issue.
	Weak bool
}

// keyPattern matches a key such as PROJ-12.
const keyPattern = `[A-Z][A-Z0-9_]+-[1-9]\d{0,8}`

var (
	reference = regexp.MustCompile(`https?://[^\s<>()\[\]"'` + "`" + `]*[\w/]|` +
		`(?:\b([\w.-]+(?:/[\w.-]+)+)#|\B#|\b(?i:gh)-|\b(?i:issue) ?#?)([1-9]\d{0,8})\b|` +
		`\b(` + keyPattern + `|sc-[1-9]\d{0,8})\b|\b(?i:AB#|bug )([1-9]\d{0,8})\b`)
	// workItems is the line that Azure Repos adds to a merge. Its numbers are those of Azure Boards.
	workItems = regexp.MustCompile(`(?m)^Related work items?: .*`)
	inline    = regexp.MustCompile(`\[[^\]]*\]\((https?://[^\s)]+)\)`)
	reverted  = regexp.MustCompile(`(?i)^revert\b`)

	// These judge the words before a reference.
	closing = regexp.MustCompile(`(?i)(?:\b(?:clos(?:e[sd]?|ing)|(?:bug)?fix(?:e[sd]|ing)?(?: for)?|(?:re)?solv(?:e[sd]?|ing)|` +
		`implement(?:s|ed|ing)?)\**:?\**\s+(?:(?:the )?(?:issues?|bugs?|tickets?):? +)?<?|` +
		`^(?:fix|feat)\(|(?:^|\n)(?:issue|bug|ticket|jira): *)$`)
	listed = regexp.MustCompile(`^>?(?:,? and |, ?| | ?[&+/] ?)<?$`)
	denied = regexp.MustCompile(`(?i)(?:\bnot|n't|\bnever|\bpart(?:ial)?ly|\bpartial|\bincomplete|\btowards?|\bwould|` +
		`\b(?:previous|earlier|original)|\bthe)(?: (?:yet|fully|completely|quite))? $`)
	aside = regexp.MustCompile(`(?i)\b(?:see|also|refs?|references?|relate[sd]|similar|like|unlike|cf|` +
		`follow(?:s|ing)?[- ]?up|follows|after|since|regress\w*|introduced|caused|broken?|revert\w*|` +
		`depends|blocke[sd]|part of|discuss\w*|context|mentioned)\b[^.;\n]{0,30}$`)
)

// LinksInText finds the links in a commit message, or in the title and body of a
// pull request. home is the project in which it was written.
func LinksInText(text string, home Project) []Link {
	text = inline.ReplaceAllString(statement.Said(text), "$1")
	text = workItems.ReplaceAllStringFunc(text, func(line string) string {
		_, numbers, _ := strings.Cut(line, ":")
		return "Fixes" + strings.ReplaceAll(numbers, " #", " AB#")
	})
	if reverted.MatchString(text) { // Its title is that of the change which it undoes.
		_, text, _ = strings.Cut(text, "\n")
		text = "\n" + text
	}
	titleEnd := strings.Index(text+"\n", "\n")
	var links []Link
	end := 0
	closes := false
	for _, at := range reference.FindAllStringIndex(text, -1) {
		match := text[at[0]:at[1]]
		before := text[max(0, at[0]-80):at[0]]
		ref, ok := parseReference(match, home)
		keyword := closing.FindStringIndex(before)
		continuesList := closes && listed.MatchString(text[end:at[0]])
		closes = continuesList || keyword != nil && !denied.MatchString(before[:keyword[0]])
		end = at[1]
		// Nothing but an issue is written so, whereas a bare number may be a pull request's.
		distinct := !ref.Numbered() || ref.Is(Outside)
		switch {
		case !ok:
		case closes, distinct && at[0] < titleEnd && !aside.MatchString(before):
			links = append(links, Link{Ref: ref})
		case keyword != nil || aside.MatchString(before):
		case distinct, ref.Is(home) && !strings.HasPrefix(match, "#"):
			links = append(links, Link{Ref: ref, Weak: true})
		}
	}
	return links
}

func parseReference(match string, home Project) (Ref, bool) {
	parts := reference.FindStringSubmatch(match)
	switch {
	case strings.Contains(match, "://"):
		return RefFromURL(match)
	case parts == nil || strings.Contains(parts[1], ".."):
		return Ref{}, false
	case parts[3] != "":
		return Ref{Key: strings.ToUpper(parts[3])}, true
	case parts[4] != "":
		return Ref{Outside, parts[4]}, true
	default:
		return Ref{Project{home.Host, cmp.Or(parts[1], home.Repo)}, parts[2]}, true
	}
}

var (
	namedNumber = regexp.MustCompile(`(?i)(?:^|[/_-])(?:issues?|gh|ticket)[/_-]?#?([1-9]\d{0,8})(?:$|[/_-])`)
	firstNumber = regexp.MustCompile(`(?i)(?:^|/|^(?:bug|fix|bugfix|hotfix|feat|feature)[_-])#?([1-9]\d{0,8})(?:$|[_-]\pL)`)
	branchKey   = regexp.MustCompile(`(?:^|[/_-])(` + keyPattern + `)(?:$|[/_-])`)
)

// LinksInBranch finds the issue that a branch is named after.
func LinksInBranch(name string, home Project) []Link {
	if parts := namedNumber.FindStringSubmatch(name); parts != nil {
		return []Link{{Ref: Ref{home, parts[1]}}}
	}
	if parts := firstNumber.FindStringSubmatch(name); parts != nil {
		return []Link{{Ref: Ref{home, parts[1]}, Weak: true}}
	}
	if parts := branchKey.FindStringSubmatch(strings.ToUpper(name)); parts != nil {
		return []Link{{Ref: Ref{Key: parts[1]}}}
	}
	return nil
}

// MergeLinks keeps one link to each issue, in its first place. That link is weak only if all of them were.
func MergeLinks(links []Link) []Link {
	var merged []Link
	places := map[Ref]int{}
	for _, l := range links {
		key := l.Ref
		key.Repo = strings.ToLower(key.Repo)
		if i, seen := places[key]; seen {
			merged[i].Weak = merged[i].Weak && l.Weak
		} else {
			places[key] = len(merged)
			merged = append(merged, l)
		}
	}
	return merged
}
