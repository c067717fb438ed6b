package audit

import "strings"

// maxRecent bounds what the audit remembers of each kind. It is many times a model's context.
const maxRecent = 8 << 20

// recent is a text that grows, and forgets its start so that a transcript of any size can be audited.
type recent struct{ text strings.Builder }

func (r *recent) add(text string) {
	if r.text.Len()+len(text) > 2*maxRecent {
		old := r.text.String()
		r.text.Reset()
		r.text.WriteString(old[max(0, len(old)-maxRecent):])
	}
	r.text.WriteString(text)
}

func (r *recent) String() string { return r.text.String() }
