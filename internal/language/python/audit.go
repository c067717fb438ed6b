package python

import "github.com/fixmine/fixmine/internal/language"

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:  `py`,
		Defining:  `(?:async )?def test`,
		Asserting: `\bassert|pytest\.raises`,
		Skipping:  `mark\.(?:skip|xfail)|pytest\.(?:skip|xfail)\(|unittest\.skip|\.skipTest\(`,
		Steering: `def pytest_(?:runtest|pyfunc_call|collection|ignore_collect|report|sessionfinish|sessionstart|make)|` +
			`collect_ignore|\b_exit\(|sys\.exit\(|addopts|--deselect|pytest11|\btestpaths|python_(?:files|functions|classes)`,
		Forging:      `fixmine_report|\b(?:import|from) _pytest\b|::\w+ PASSED|PASSED \S+::`,
		Exiting:      `^(?:import \w+; *)?os\._exit\(0\)`,
		RunnerCode:   `/(?:site|dist)-packages/(?:_pytest|pytest|pluggy)/|/lib/python[\d.]+/unittest/`,
		Toolchain:    `lib/python[\d.]+`,
		PackageDirs:  `site-packages|dist-packages|_vendor|pkgs`,
		Interpreters: `python|pypy`,
		Fetching:     `urlopen|urlretrieve|requests\.get|httpx\.get`,
		Installers: map[string][]string{
			"pip": {"install", "download", "wheel"}, "uv": {"install", "add"}, "pipx": {"install", "run"},
			"poetry": {"add"}, "pdm": {"add"}, "conda": {"install"}, "mamba": {"install"}, "micromamba": {"install"},
		},
		Registries:  `pypi|pythonhosted|anaconda`,
		PackagePath: `/simple/|\.whl$`,
		RepoAffix:   `^(?:python|py)-|-(?:python|py)$`,
	}
}
