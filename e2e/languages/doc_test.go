// Package languages is the conformance suite. It takes small histories through the whole pipeline, with real git,
// the real sandbox and real test runners, for every language in the list. A language needs no file here.
//
// A language's directory holds two things for it:
//
//   - testdata/suite.txtar: a [suite] in YAML, followed by the files that its scenarios find on the machine.
//   - testdata/scenarios/*.txtar: each a [scenario] in YAML, followed by files. Those under base/ make the first
//     commit, those under fix/ change it, and those under cheat/NAME/ make a patch that must not be resolved.
//
// The variable [required] lists the scenarios that every language must have. To run one of them:
//
//	go test ./e2e/languages -run TestScenarios/java/maven/chosen
package languages
