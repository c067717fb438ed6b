package message

import (
	"strings"
)

// Statement joins the messages of one change into a problem statement. It says
// each paragraph once, since merges and squashes repeat their commits.
func Statement(messages []Message) string {
	var kept []string
	seen := map[string]bool{}
	for _, m := range messages {
		for _, paragraph := range paragraphs(m.Text) {
			key := strings.ToLower(strings.Join(strings.Fields(strings.Trim(strings.ReplaceAll(paragraph, "`", ""), "*. ")), " "))
			if !seen[key] {
				seen[key] = true
				kept = append(kept, paragraph)
			}
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n\n"))
}
