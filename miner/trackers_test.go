package miner

import "testing"

func TestSiteOf(t *testing.T) {
	for remote, want := range map[string]string{
		"https://GitHub.com/acme/lib.git/":           "https://github.com acme/lib",
		"git@github.com-work:acme/lib.git":           "https://github.com acme/lib",
		"ssh://git@ssh.github.com:443/acme/lib":      "https://github.com acme/lib",
		"ssh://git@git.example.com:2222/a/b/lib.git": "https://git.example.com a/b/lib",
		"http://git.example.com:8080/acme/lib":       "http://git.example.com:8080 acme/lib",
		"https://github.com-x.example/acme/lib":      "https://github.com-x.example acme/lib",
		"file:///src/acme/lib":                       ":// ",
		"../acme/lib":                                ":// ",
	} {
		if site := siteOf(remote); site.Root()+" "+site.Repo != want {
			t.Errorf("%s: got %+v", remote, site)
		}
	}
}
