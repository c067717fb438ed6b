package miner

import (
	"testing"

	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestAt(t *testing.T) {
	const (
		mit    = "Permission is hereby granted, free of charge, to any\nperson obtaining a copy ... shall be included in all\ncopies"
		apache = "   Apache License\n   Version 2.0, January 2004"
	)
	for _, tc := range []struct {
		want  string
		files gittest.Files
	}{
		{"MIT", gittest.Files{"LICENSE.txt": mit + "\nBundled code:\n" + apache, "pyproject.toml": `license = "ISC"`}},
		{"BSD-3-Clause", gittest.Files{"COPYING": bsdGrant + " ... Redistributions in binary form ... endorse or promote products"}},
		{"LGPL-3.0-only", gittest.Files{"COPYING": "GNU GENERAL PUBLIC LICENSE\nVersion 3", "COPYING.LESSER": "GNU LESSER GENERAL PUBLIC LICENSE\nVersion 3"}},
		{"Apache-2.0 AND MIT", gittest.Files{"LICENSE-MIT": mit, "LICENSE-APACHE": apache}},
		{"MIT OR Apache-2.0", gittest.Files{"LICENSE-MIT": mit, "pyproject.toml": "[project]\nlicense = { text = 'MIT OR Apache-2.0' }"}},
		{"", gittest.Files{"LICENSE": "All rights reserved.", "setup.cfg": "license = BSD", "vendor/x/LICENSE": mit}},
	} {
		r := gittest.New(t)
		commit := r.Commit("Start", tc.files)
		objects, err := r.Open().Objects(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := licenseAt(objects, commit, map[string]string{}); got != tc.want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, tc.want)
		}
		if err := objects.Close(); err != nil {
			t.Error(err)
		}
	}
}
