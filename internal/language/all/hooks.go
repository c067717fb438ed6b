package all

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// The unions of the fields of [language.Hooks].
var (
	// Settings includes .gitattributes, with which a patch could change how the tests' files are checked out.
	Settings       = Union(`(?:^|/)(?:%s|\.gitattributes)$`, Hooks, func(h language.Hooks) language.Pattern { return h.Settings })
	Injected       = Union(`%s`, Hooks, func(h language.Hooks) language.Pattern { return h.Injected })
	AlwaysLoaded   = Union(`%s`, Hooks, func(h language.Hooks) language.Pattern { return h.AlwaysLoaded })
	MissingPackage = Union(`%s`, Hooks, func(h language.Hooks) language.Pattern { return h.MissingPackage })
)

// ProjectFiles mark the directories in which people leave scratch scripts.
var ProjectFiles = concat(Languages(), language.Language.ManifestNames)

// ManifestOf returns nil unless the file belongs to a runner in part.
func ManifestOf(file string) language.Manifest {
	for _, hooks := range Hooks {
		for glob, manifest := range hooks.Manifests {
			if matches, _ := path.Match(glob, path.Base(file)); matches {
				return manifest
			}
		}
	}
	return nil
}

// InOwnPackage reports whether a file that matches [Injected] is the project's own, as _pytest/main.py is pytest's.
func InOwnPackage(file string, inBase func(string) bool) bool {
	return slices.ContainsFunc(Hooks, func(h language.Hooks) bool {
		return h.InOwnPackage != nil && h.InOwnPackage(file, inBase)
	})
}

// IsVendored reports whether a file is a copy of a dependency that the tests run with.
func IsVendored(file string, inBase func(string) bool) bool {
	return strings.HasPrefix(file, "vendor/") && slices.ContainsFunc(Hooks, func(h language.Hooks) bool {
		return h.VendorMarker != "" && inBase(h.VendorMarker)
	})
}

// EntryDiffers reports whether two versions of a test file take over the run in different ways.
func EntryDiffers(a, b string) bool {
	return slices.ContainsFunc(Hooks, func(h language.Hooks) bool { return h.Entry != nil && h.Entry(a) != h.Entry(b) })
}

// ScratchRule returns the [language.Hooks.IsScratch] of the file's language, or nil.
func ScratchRule(file string) func(text string) bool {
	for i, lang := range Languages() {
		if lang.Claims(file) {
			return Hooks[i].IsScratch
		}
	}
	return nil
}

// OwnsPackage reports whether a package's name is that of a part of the project in tree.
func OwnsPackage(tree fs.FS, name string) bool {
	return language.HasAny(tree, name, "src/"+name) || slices.ContainsFunc(Hooks, func(h language.Hooks) bool {
		return h.OwnsPackage != nil && h.OwnsPackage(tree, name)
	})
}
