package export

import (
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// withoutAnswer names the columns that stay, so a new column is withheld until it is listed.
// The base's commit goes too: it is often the fix of the task before.
func withoutAnswer(t task.Task) task.Task {
	return task.Task{
		Repo: t.Repo, InstanceID: dataset.Alias(t), BaseCommit: t.SealedCommit, EnvironmentSetupCommit: t.SealedCommit, SealedCommit: t.SealedCommit,
		ProblemStatement: t.ProblemStatement, StatementSource: t.StatementSource, Interface: t.Interface, ImageAssets: t.ImageAssets,
		CreatedAt: t.CreatedAt, LandedAt: t.LandedAt, Version: t.Version, Kind: t.Kind, License: t.License, Language: t.Language,
		Environment: t.Environment, Flags: t.Flags, Subsets: t.Subsets, Difficulty: t.Difficulty, Evidence: "[]",
	}
}
