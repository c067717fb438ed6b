package task

// Repository is one of those that a dataset is to be made of.
type Repository struct {
	// Location is its path or git URL.
	Location string
	// Settings are whole: nothing is taken from those of the dataset.
	Settings Settings
	// IssueFiles are exports of its tracker, in JSON, JSON Lines or CSV.
	IssueFiles  []string
	Credentials Credentials
}
