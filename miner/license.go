package miner

import (
	"regexp"
	"slices"
	"strings"
)

const (
	bsdGrant = "redistribution and use in source and binary forms"
	mitGrant = "permission is hereby granted free of charge to any person obtaining a copy"
	iscGrant = "distribute this software for any purpose with or without fee is hereby granted"
)

// licenseTexts gives each licence's phrases, in lower case and without punctuation.
// Of those that start alike, the one with more conditions is first.
var licenseTexts = []struct {
	id      string
	phrases []string
}{
	{"Apache-2.0", []string{"apache license version 2 0"}},
	{"MIT", []string{mitGrant, "shall be included in all copies"}},
	{"BSD-4-Clause", []string{bsdGrant, "all advertising materials"}},
	{"BSD-3-Clause", []string{bsdGrant, "endorse or promote products"}},
	{"BSD-2-Clause", []string{bsdGrant, "redistributions in binary form"}},
	{"ISC", []string{iscGrant, "appear in all copies"}},
	{"0BSD", []string{iscGrant}},
	{"MPL-2.0", []string{"mozilla public license version 2 0"}},
	{"EPL-2.0", []string{"eclipse public license v 2 0"}},
	{"EPL-1.0", []string{"eclipse public license v 1 0"}},
	// The text of a GNU licence does not say whether later versions apply.
	{"AGPL-3.0-only", []string{"gnu affero general public license version 3"}},
	{"LGPL-3.0-only", []string{"gnu lesser general public license version 3"}},
	{"LGPL-2.1-only", []string{"gnu lesser general public license version 2 1"}},
	{"GPL-3.0-only", []string{"gnu general public license version 3"}},
	{"GPL-2.0-only", []string{"gnu general public license version 2"}},
	{"BSL-1.0", []string{"boost software license version 1 0"}},
	{"BUSL-1.1", []string{"business source license 1 1"}},
	{"Elastic-2.0", []string{"elastic license 2 0"}},
	{"SSPL-1.0", []string{"server side public license version 1"}},
	{"PSF-2.0", []string{"python software foundation license version 2"}},
	{"CC0-1.0", []string{"cc0 1 0 universal"}},
	{"Unlicense", []string{"free and unencumbered software released into the public domain"}},
	{"Zlib", []string{"provided as is without any express or implied warranty", "altered source versions must be plainly marked"}},
}

var (
	notWord = regexp.MustCompile(`[^a-z0-9]+`)
	spdxTag = regexp.MustCompile(`(?m)SPDX-License-Identifier: *([\w.+() -]*[\w+)])`)
	field   = regexp.MustCompile(`(?m)^\s*"?license"?\s*[=:]\s*(?:\{\s*text\s*=\s*)?["']?([\w.+() -]*[\w+)])`)
	knownID = regexp.MustCompile(`^(?:MIT(?:-0)?|ISC|0BSD|Zlib|Unlicense|BSD-\d-Clause|` +
		`[A-Za-z0-9-]+-\d\.\d(?:-only|-or-later)?|AND|OR)$`)
)

// recognise names the licence whose text comes first, since those of bundled
// code follow the project's own.
func recognise(text string) string {
	words := notWord.ReplaceAllString(strings.ToLower(text), " ")
	lacks := func(phrase string) bool { return !strings.Contains(words, phrase) }
	id := ""
	first := len(words)
	for _, known := range licenseTexts {
		at := strings.Index(words, known.phrases[0])
		if at >= 0 && at < first && !slices.ContainsFunc(known.phrases, lacks) {
			id = known.id
			first = at
		}
	}
	if id == "" {
		return expression(spdxTag, text)
	}
	return id
}

// declared reads the license field of a manifest.
func declared(manifest string) string {
	return expression(field, manifest)
}

// expression returns what pattern captures if that is an SPDX expression. "BSD" is not one.
func expression(pattern *regexp.Regexp, text string) string {
	g := pattern.FindStringSubmatch(text)
	if g == nil {
		return ""
	}
	for word := range strings.FieldsSeq(g[1]) {
		if !knownID.MatchString(strings.Trim(word, "()")) {
			return ""
		}
	}
	return g[1]
}
