package language

// Tool is how a program that is no part of the project, such as an agent, is
// installed and started.
type Tool struct {
	// Runtime is the interpreter that runs it, and Version that interpreter's.
	Runtime, Version string
	// Access shows the runtime. It sets no variable, since the project's commands inherit those.
	Access        Access
	InstallAccess Access
	Install       []Command
}
