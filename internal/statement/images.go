package statement

import (
	"html"
	"regexp"
	"strings"
)

// image matches a code span too, so that an image inside one is passed over.
var (
	image = regexp.MustCompile("`+[^`]+`+" + `|!\[([^\]]*)\]\(\s*<?([^\s<>()]+)>?(?:\s+"[^"]*")?\s*\)(?:\{[^}]*\})?|(?i:<img\s[^>]*>)`)
	src   = regexp.MustCompile(`(?i)\ssrc\s*=\s*["']?([^\s"'>]+)`)
	alt   = regexp.MustCompile(`(?i)\salt\s*=\s*"([^"\]]*)"`)
)

// MoveImages gives each image that a cleaned text shows the address that move
// returns for it. An empty one leaves the image as it is.
func MoveImages(markdown string, move func(address string) string) string {
	lines := split(markdown)
	for i, l := range lines {
		if l.code {
			continue
		}
		lines[i].text = image.ReplaceAllStringFunc(l.text, func(match string) string {
			parts := image.FindStringSubmatch(match)
			label := parts[1]
			address := parts[2]
			if found := src.FindStringSubmatch(match); found != nil && strings.HasPrefix(match, "<") {
				if address = html.UnescapeString(found[1]); alt.MatchString(match) {
					label = alt.FindStringSubmatch(match)[1]
				}
			}
			if address == "" {
				return match
			} else if address = move(address); address == "" {
				return match
			}
			return "![" + label + "](" + address + ")"
		})
	}
	return join(lines)
}
