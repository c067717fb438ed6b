package miner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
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

// licenseFiles are the files at the root that may name the license, the most reliable first.
var licenseFiles = []struct {
	name *regexp.Regexp
	read func(text string) string
}{
	// The LGPL is a supplement to the GPL, and comes with a copy of it.
	{regexp.MustCompile(`(?i)^(?:copying|licen[cs]e)\.lesser`), recognise},
	{regexp.MustCompile(`(?i)^(?:(?:un)?licen[cs]e|copying)(?:\.(?:md|txt|rst))?$`), recognise},
	{all.LicenseFile, func(manifest string) string { return expression(field, manifest) }},
	{regexp.MustCompile(`(?i)^licen[cs]e[-_.]|[-_]licen[cs]e(?:\.(?:md|txt))?$`), recognise},
}

// licenseAt returns a commit's SPDX id or expression, and prefers "" to a guess.
// known holds the license of each blob that has been read.
func licenseAt(objects *git.Objects, commit string, known map[string]string) (string, error) {
	_, tree, err := objects.Read(commit + "^{tree}")
	if err != nil {
		return "", fmt.Errorf("looking for the licence: %w", err)
	}
	entries := git.ParseTree(tree)
	for _, kind := range licenseFiles {
		var ids []string
		for _, file := range entries {
			if isRegular := strings.HasPrefix(file.Mode, "100"); !isRegular || !kind.name.MatchString(file.Path) {
				continue
			}
			if _, ok := known[file.ID]; !ok {
				_, text, err := objects.Read(file.ID)
				if err != nil {
					return "", fmt.Errorf("reading %s: %w", file.Path, err)
				}
				known[file.ID] = kind.read(string(text))
			}
			if id := known[file.ID]; id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		// Files do not say whether they offer a choice, and AND is the careful reading.
		if len(ids) > 0 {
			return strings.Join(ids, " AND "), nil
		}
	}
	return "", nil
}
