package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

// trustRecipes records the caller's recipes as the user's own. opts must hold nothing that was stored.
func trustRecipes(opts Options) error {
	for _, repository := range opts.Repositories {
		if err := trust.Remember(repository.Settings.Recipe); err != nil {
			return err
		}
	}
	return trust.Remember(opts.Settings.Recipe)
}

// trustAddresses records the caller's addresses as the user's own. A stored address may be a stranger's, who
// could have the user's credentials sent to a server, or the user's private code and issues mined.
func trustAddresses(opts Options) error {
	for _, r := range append([]task.Repository{opts.repository()}, opts.Repositories...) {
		for _, address := range addressesOf(r) {
			if err := trust.RememberAddress(address); err != nil {
				return err
			}
		}
	}
	return nil
}

func addressesOf(r task.Repository) []string {
	return []string{r.Settings.TrackerURL, remoteAddress(r.Location)}
}

// remoteAddress is empty for a local path.
func remoteAddress(location string) string {
	if !git.IsURL(location) {
		return ""
	}
	return git.WithoutCredentials(location)
}

func askedWithoutCredentials(address, dir string) string {
	return fmt.Sprintf("%s is contacted without your credentials, since only the dataset names it; "+
		"if it may have them, run `fixmine trust %s --yes`", git.WithoutCredentials(address), dir)
}

// Adopt takes options as the user's own, for work on a dataset that exists: where that holds
// the same commands, they may be given credentials. It returns the credentials of all the
// repositories. opts must hold nothing that was read from a dataset.
func Adopt(ctx context.Context, opts Options) (task.Credentials, error) {
	credentials := opts.Credentials
	credentials.Repositories = map[string]task.Credentials{}
	for _, repository := range slices.Backward(opts.Repositories) { // Of two with one name, the first is mined.
		credentials.Repositories[nameOf(ctx, repository)] = repository.Credentials
	}
	return credentials, trustRecipes(opts)
}

// Foreign is what a dataset holds that this user has not supplied.
type Foreign struct {
	// Recipes hold commands, variables, services or images.
	Recipes []task.Recipe `json:"recipes"`
	// Addresses are those of repositories and trackers, which a refresh would ask with the user's credentials.
	Addresses []string `json:"addresses"`
	// Tasks counts those that were not built on this machine, whose code an image's build would run.
	Tasks int `json:"tasks"`
	code  []trust.Code
}

// FindForeign reads a dataset's directory. It runs nothing and changes nothing.
func FindForeign(dir string) (Foreign, error) {
	found := Foreign{Recipes: []task.Recipe{}, Addresses: []string{}}
	state, stateErr := store.At(dir).State()
	if stateErr == nil {
		found.addSettings(state.Settings)
	}
	if stateErr == nil && len(state.Sources) > 0 && !dataset.Is(dir) { // It has only been mined so far.
		return found, nil
	}
	data, err := dataset.Open(dir)
	if err != nil {
		return found, err
	}
	defer data.Close()
	found.addSettings(data.Manifest.Settings)
	for t, err := range data.Tasks() {
		if err != nil {
			return found, err
		}
		var recorded task.Environment
		if err := json.Unmarshal([]byte(t.Environment), &recorded); err != nil {
			return found, fmt.Errorf("reading the environment of %s: %w", t.InstanceID, err)
		}
		recipe := recorded.Overrides
		if recipe.Dockerfile == "" {
			recipe.Image = cmp.Or(recipe.Image, recorded.Image)
		}
		found.addRecipe(recipe)
		if code := trust.CodeOf(t); !code.Known() {
			found.Tasks++
			found.code = append(found.code, code)
		}
	}
	return found, nil
}

func (f *Foreign) addSettings(all task.Settings) {
	for _, settings := range all.Each() {
		f.addRecipe(settings.Recipe)
		for _, address := range []string{settings.URL, settings.TrackerURL} {
			if address != "" && !trust.Address(address) && !slices.Contains(f.Addresses, address) {
				f.Addresses = append(f.Addresses, address)
			}
		}
	}
}

func (f *Foreign) addRecipe(recipe task.Recipe) {
	isListed := slices.ContainsFunc(f.Recipes, func(other task.Recipe) bool { return reflect.DeepEqual(other, recipe) })
	if isListed || trust.Commands(recipe) && trust.Image(recipe.Image, recipe.Dockerfile) {
		return
	}
	f.Recipes = append(f.Recipes, recipe)
}

// Accept makes all of it count as the user's own, on this machine.
func (f Foreign) Accept() error {
	for _, recipe := range f.Recipes {
		if err := trust.Remember(recipe); err != nil {
			return err
		}
	}
	for _, address := range f.Addresses {
		if err := trust.RememberAddress(address); err != nil {
			return err
		}
	}
	for _, code := range f.code {
		if err := code.Remember(); err != nil {
			return err
		}
	}
	return nil
}
