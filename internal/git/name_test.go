package git

import "testing"

func TestNameOfAURL(t *testing.T) {
	for location, want := range map[string]string{
		"https://ann:secret@example.com/acme/lib.git/": "acme/lib",
		"git@example.com:group/acme/lib.git":           "acme/lib",
		"ssh://git@example.com:2222/~acme/lib":         "acme/lib",
		"https://example.com/org/acme/_git/lib":        "acme/lib",
		"https://example.com/lib.git":                  "local/lib",
		"file:///srv/git/lib/.git":                     "local/lib",
	} {
		if got, err := Name(t.Context(), location); got != want || err != nil || !ValidName(got) {
			t.Errorf("Name(%q) = %q, %v, want %q", location, got, err, want)
		}
	}
}
