package php_test

import (
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

// TestScenarios uses the system's PHPUnit, and no registry.
func TestScenarios(t *testing.T) {
	testutil.NeedProgram(t, "composer")
	testutil.NeedProgram(t, "phpunit")
	languages.Conform(t, languages.Fill(t, "testdata/*.txtar",
		"{{composer}}", `{"autoload": {"psr-4": {"App\\": "src"}}, "repositories": [{"packagist.org": false}]}`,
		"{{phpunit}}", `<phpunit bootstrap="vendor/autoload.php"><testsuite name="all"><directory>tests</directory></testsuite></phpunit>`))
}
