package seal

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
)

// submoduleGitDirs returns the git directories that may hold the submodule at
// place: those that git keeps for the repository and its linked work trees,
// and that of a clone which stands at place. What cannot be read is left out.
func submoduleGitDirs(repo *git.Repo, place string) []string {
	dirs := gitDirsBelow(filepath.Join(repo.GitDir, "modules"))
	linked, _ := os.ReadDir(filepath.Join(repo.GitDir, "worktrees"))
	for _, workTree := range linked {
		modules := filepath.Join(repo.GitDir, "worktrees", workTree.Name(), "modules")
		dirs = append(dirs, gitDirsBelow(modules)...)
	}
	if repo.WorkTree != "" {
		dirs = append(dirs, gitDirsBelow(gitDirOf(filepath.Join(repo.WorkTree, place)))...)
	}
	return dirs
}

// gitDirsBelow returns the git directories at or below dir, with those of their
// submodules. A submodule's name may have slashes, so any depth is possible.
func gitDirsBelow(dir string) []string {
	if isGitDir(dir) {
		return append([]string{dir}, gitDirsBelow(filepath.Join(dir, "modules"))...)
	}
	var dirs []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, gitDirsBelow(filepath.Join(dir, entry.Name()))...)
		}
	}
	return dirs
}

func isGitDir(dir string) bool {
	_, noHead := os.Stat(filepath.Join(dir, "HEAD"))
	_, noObjects := os.Stat(filepath.Join(dir, "objects"))
	return noHead == nil && noObjects == nil
}

// gitDirOf returns the git directory of a work tree, whose .git is that directory or
// a file that names it.
func gitDirOf(workTree string) string {
	dotGit := filepath.Join(workTree, ".git")
	text, _ := os.ReadFile(dotGit)
	named, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	switch {
	case !ok:
		return dotGit
	case filepath.IsAbs(named):
		return named
	default:
		return filepath.Join(workTree, named)
	}
}
