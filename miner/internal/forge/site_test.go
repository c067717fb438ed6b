package forge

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

func TestATokenNeedsASafeWay(t *testing.T) {
	for address, want := range map[string]bool{
		"https://git.example.com": true, "http://git.example.com": false, "http://127.0.0.1:80": true,
	} {
		if siteOf(address+"/acme/lib").canCarryToken() != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
