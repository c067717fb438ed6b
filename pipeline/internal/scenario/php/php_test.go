package php_test

import (
	"testing"

	"github.com/fixmine/fixmine/internal/need"
	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

// TestScenarios uses the system's PHPUnit, and no registry.
func TestScenarios(t *testing.T) {
	need.Program(t, "composer")
	need.Program(t, "phpunit")
	scenario.Conform(t, scenario.Fill(t, "testdata/*.txtar",
		"{{composer}}", `{"autoload": {"psr-4": {"App\\": "src"}}, "repositories": [{"packagist.org": false}]}`,
		"{{phpunit}}", `<phpunit bootstrap="vendor/autoload.php"><testsuite name="all"><directory>tests</directory></testsuite></phpunit>`))
}
