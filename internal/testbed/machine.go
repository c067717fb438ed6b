package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// chooseMachine takes the host, or for a container the image that the config
// names, that the task records, or that its language has by default.
func (b *Workspace) chooseMachine(ctx context.Context, projects []project, fix *tree) (err error) {
	_, isEngine := b.lab.sandbox.(sandbox.Engine)
	if b.machine = &b.lab.host; !isEngine {
		return nil
	}
	recipe := b.subject.Recipe
	image := sandbox.Image{Dockerfile: recipe.Dockerfile, Packages: recipe.Packages}
	if image.Dockerfile == "" {
		image.Name = cmp.Or(recipe.Image, b.subject.Recorded.Image)
		if image.Name == "" {
			image.Name = defaultImage(projects, fix)
		}
		if image.Name == "" {
			return errors.New("no default image has all that this change needs; set `image` or `dockerfile` in the config")
		}
	}
	b.image, b.imageSpec = cmp.Or(image.Name, "Dockerfile"), image
	b.machine, err = b.lab.imageMachine(ctx, image)
	return err
}

// defaultImage is empty unless all the projects have the same one.
func defaultImage(projects []project, fix *tree) string {
	name := projects[0].Image(projects[0].tree(fix))
	for _, p := range projects[1:] {
		if p.Image(p.tree(fix)) != name {
			return ""
		}
	}
	return name
}

func (l *Host) imageMachine(ctx context.Context, image sandbox.Image) (*language.Machine, error) {
	if err := l.mayBuild(image); err != nil {
		return nil, err
	}
	engine := l.sandbox.(sandbox.Engine)
	once, _ := l.machines.LoadOrStore(fmt.Sprintf("%q", image), sync.OnceValues(func() (*language.Machine, error) {
		id, err := engine.Prepare(ctx, image)
		return &language.Machine{Image: id, Source: image, Sandbox: engine}, err
	}))
	return once.(func() (*language.Machine, error))()
}
