package commits

import (
	"regexp"
	"strings"
)

// References are the earlier changes that a message names.
type References struct {
	// Commits are hashes, perhaps abbreviated.
	Commits      []string
	PullRequests []int
	// Title is that of a reverted change, or empty.
	Title string
}

var (
	revertedCommit  = regexp.MustCompile(`(?i)\brevert(?:s|ed|ing)?:?\s+(?:commit\s+)?([0-9a-f]{7,40})\b`)
	revertedRequest = regexp.MustCompile(`(?im)^(?:this )?reverts?:? (?:(?:PR|pull request|merge request) )?` +
		`(?:[\w./-]+)?[#!](\d+)\b`)
	revertedTitle = regexp.MustCompile(`(?i)^revert(?:: "?| ")(.+?)"?(?: \(#\d+\))?$`)
	pickedCommit  = regexp.MustCompile(`(?i)\b(?:cherry[ -]picked from|back-?port(?:ed)? (?:of|from)) ` +
		`(?:commit )?([0-9a-f]{7,40})\b`)
	// pickedRequest also matches a title that kept its number and got a second.
	pickedRequest = regexp.MustCompile(`(?i)(?:\b(?:back-?ports?|cherry-?picks?)(?: of)?:? (?:PR |pull request )?[#!](\d+)\b|` +
		`\A\[PR #(\d+)\S* backport\]|\A[^\n]*\(#(\d+)\) \(#\d+\)(?:\n|\z))`)
	anyHash   = regexp.MustCompile(`\b([0-9a-f]{7,40})\b`)
	anyNumber = regexp.MustCompile(`[#!](\d+)\b`)
)

// Reverts returns what the message says it undoes.
func (m Message) Reverts() References {
	if !strings.Contains(m.Text, "evert") {
		return References{}
	}
	refs := m.references(revertedCommit, revertedRequest)
	if g := revertedTitle.FindStringSubmatch(m.Title()); g != nil {
		refs.Title = g[1]
	}
	return refs
}

// Copies returns what the message says it is a cherry-pick or a backport of.
func (m Message) Copies() References {
	return m.references(pickedCommit, pickedRequest)
}

// Mentions returns the hashes and numbers that could lead from a backport to its original.
func (m Message) Mentions() References {
	return m.references(anyHash, anyNumber)
}

func (m Message) references(commits, requests *regexp.Regexp) References {
	var refs References
	for _, g := range commits.FindAllStringSubmatch(m.Text, -1) {
		refs.Commits = append(refs.Commits, strings.ToLower(g[1]))
	}
	for _, g := range requests.FindAllStringSubmatch(m.Text, -1) {
		refs.PullRequests = append(refs.PullRequests, atoi(strings.Join(g[1:], "")))
	}
	return refs
}

var branchTag = regexp.MustCompile(`^\[[\w/-]*\d[\w.]*\] *`)

// BareTitle returns a title without the branch at its start and the pull request
// numbers at its end, which differ between a change and its copies.
func BareTitle(title string) string {
	if strings.HasPrefix(title, "[") {
		title = branchTag.ReplaceAllString(title, "")
	}
	for strings.HasSuffix(title, ")") {
		at := numbered.FindStringIndex(title)
		if at == nil {
			break
		}
		title = strings.TrimSpace(title[:at[0]])
	}
	return title
}
