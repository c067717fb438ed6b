package java

import (
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

// pomSettings is a pom.xml, whose part is the plug-ins that run tests and the dependencies.
type pomSettings struct{}

var (
	// runnerPlugin matches the plug-ins that run tests, or any command of the file's choice.
	runnerPlugin = regexp.MustCompile(`surefire|failsafe|exec-maven|antrun|groovy-maven|scalatest`)
	// runnerProperty matches the properties that those read.
	runnerProperty = regexp.MustCompile(
		`^(?:(?:surefire|failsafe|maven\.test|maven\.compiler\.test|junit\.(?:jupiter|platform)\.\w+\.).*|` +
			`skipTests|skipITs|test|argLine|groups|excludedGroups|testFailureIgnore|forkCount|reuseForks|parallel|jvm)$`)
	runnerTags        = []string{"testSourceDirectory", "testOutputDirectory", "testResources", "extensions"}
	propertyReference = regexp.MustCompile(`\$\{([^}]+)\}`)
)

func readPOMDocument(text string) (*etree.Document, bool) {
	document := etree.NewDocument()
	err := document.ReadFromString(text)
	return document, err == nil && document.Root() != nil
}

// findElements returns the outermost elements under e that are wanted.
func findElements(e *etree.Element, wanted func(*etree.Element) bool) []*etree.Element {
	var found []*etree.Element
	for _, child := range e.ChildElements() {
		if wanted(child) {
			found = append(found, child)
		} else if child.Tag != "plugin" {
			found = append(found, findElements(child, wanted)...)
		}
	}
	return found
}

func steersRunner(e *etree.Element) bool {
	switch e.Parent().Tag {
	case "plugins":
		return runnerPlugin.MatchString(textAt(e, "artifactId"))
	case "properties":
		return runnerProperty.MatchString(e.Tag)
	case "build":
		return slices.Contains(runnerTags, e.Tag)
	}
	return false
}

func isDependency(e *etree.Element) bool { return e.Tag == "dependency" }

func isTestDependency(e *etree.Element) bool {
	return isDependency(e) && textAt(e, "scope") == "test"
}

// isVersion matches a property that a module's test dependency may take from its parent's file.
func isVersion(e *etree.Element) bool {
	return e.Parent().Tag == "properties" && strings.Contains(strings.ToLower(e.Tag), "version")
}

// elementPath says where an element stands, with the id of a profile on the way.
func elementPath(e *etree.Element) string {
	if e.Parent() == nil {
		return ""
	}
	return elementPath(e.Parent()) + "/" + e.Tag + textAt(e, "id")
}

// dependencyKey is the same for two versions of one dependency.
func dependencyKey(e *etree.Element) string {
	return manifests.Squeeze(elementPath(e), textAt(e, "groupId"), textAt(e, "artifactId"),
		textAt(e, "classifier"), textAt(e, "type"))
}

// elementText is an element's tags and text, without comments and layout.
func elementText(e *etree.Element) string {
	text := e.Tag + "(" + strings.TrimSpace(e.Text())
	for _, attribute := range e.Attr {
		text += " " + attribute.Key + "=" + attribute.Value
	}
	for _, child := range e.ChildElements() {
		text += elementText(child)
	}
	return text + ")"
}

// usedProperties returns the definitions of the properties that the elements use, and those that these use.
func usedProperties(project *etree.Element, elements []*etree.Element) []*etree.Element {
	var used []*etree.Element
	properties := project.SelectElement("properties")
	for pending := slices.Clone(elements); properties != nil && len(pending) > 0; pending = pending[1:] {
		for _, match := range propertyReference.FindAllStringSubmatch(elementText(pending[0]), -1) {
			if property := properties.SelectElement(match[1]); property != nil && !slices.Contains(used, property) {
				used = append(used, property)
				pending = append(pending, property)
			}
		}
	}
	return used
}

func describeElements(project *etree.Element, elements []*etree.Element) string {
	var texts []string
	for _, e := range slices.Concat(elements, usedProperties(project, elements)) {
		texts = append(texts, elementPath(e)+elementText(e))
	}
	slices.Sort(texts)
	return manifests.Squeeze(slices.Compact(texts)...)
}

// Part counts the names of all dependencies among the needs, since tests may import one that the fix adds.
func (pomSettings) Part(text string) language.Part {
	document, ok := readPOMDocument(text)
	if !ok {
		return language.Part{Runner: text}
	}
	project := document.Root()
	needs := describeElements(project, findElements(project, isTestDependency))
	for _, dependency := range findElements(project, isDependency) {
		needs += "\n" + dependencyKey(dependency)
	}
	for _, version := range findElements(project, isVersion) {
		needs += "\n" + elementPath(version)
	}
	return language.Part{Runner: describeElements(project, findElements(project, steersRunner)), Needs: needs}
}

func (pomSettings) Merge(text, version string) (string, bool) {
	document, ok := readPOMDocument(text)
	other, otherOK := readPOMDocument(version)
	if !ok || !otherOK && version != "" {
		return "", false
	}
	project := document.Root()
	for _, e := range findElements(project, steersRunner) {
		e.Parent().RemoveChild(e)
	}
	if otherOK {
		takeSettings(project, other.Root())
	}
	merged, err := document.WriteToString()
	return merged, err == nil
}

// takeSettings gives project the other's runner and test dependencies, and the dependencies and versions that it lacks.
func takeSettings(project, other *etree.Element) {
	own := map[string]*etree.Element{}
	for _, dependency := range findElements(project, isDependency) {
		own[dependencyKey(dependency)] = dependency
	}
	taken := findElements(other, steersRunner)
	for _, dependency := range findElements(other, isDependency) {
		mine := own[dependencyKey(dependency)]
		onlyForTests := mine != nil && isTestDependency(mine) && isTestDependency(dependency)
		if mine != nil && !onlyForTests {
			continue
		}
		if mine != nil {
			mine.Parent().RemoveChild(mine)
		}
		taken = append(taken, dependency)
	}
	for _, e := range taken {
		counterpart(project, e.Parent()).AddChild(e.Copy())
	}
	for _, property := range usedProperties(other, taken) {
		counterpart(project, property).SetText(property.Text())
	}
	for _, version := range findElements(other, isVersion) {
		properties := counterpart(project, version.Parent())
		if properties.SelectElement(version.Tag) == nil {
			properties.AddChild(version.Copy())
		}
	}
}

// counterpart returns the element of project that stands where e does in its own file, and makes it if need be.
func counterpart(project, e *etree.Element) *etree.Element {
	if e.Parent().Parent() == nil {
		return project
	}
	parent := counterpart(project, e.Parent())
	for _, candidate := range parent.SelectElements(e.Tag) {
		if textAt(candidate, "id") == textAt(e, "id") {
			return candidate
		}
	}
	made := parent.CreateElement(e.Tag)
	for _, tag := range []string{"id", "activation"} { // A profile's.
		if child := e.SelectElement(tag); child != nil {
			made.AddChild(child.Copy())
		}
	}
	return made
}
