package files

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
)

var (
	// richText is a whole text that an editor wrote as HTML.
	richText = regexp.MustCompile(`(?is)^\s*<(?:div|p|html|ol|ul|h[1-6]|span)[\s>].*(?:</\w+>|<br ?/?>)\s*$`)
	// richPart is enough in Azure DevOps, whose fields are HTML unless they were switched to Markdown.
	richPart = regexp.MustCompile(`(?i)</(?:div|p|span|li|pre|b|a|td)>|<br ?/?>|<img |&(?:nbsp|quot|lt|gt|amp);`)

	// The converter leaves these escaped, even in what is plainly code.
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "\u00a0", " ")
)

// fromHTML returns text as Markdown if it is HTML, and otherwise as it is.
func (c *columns) fromHTML(text string) (string, error) {
	isHTML := richText.MatchString(text) || c.fromAzure() && richPart.MatchString(text) && !strings.Contains(text, "\n\n")
	if !isHTML || strings.HasPrefix(text, "```") || strings.Contains(text, "\n```") {
		return text, nil
	}
	plugins := converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)
	// A statement is read and never rendered, so a name such as snake_case must stay as it was typed.
	markdown, err := converter.NewConverter(plugins, converter.WithEscapeMode(converter.EscapeModeDisabled)).ConvertString(text)
	if err != nil {
		return "", fmt.Errorf("its HTML cannot be read: %w", err)
	}
	return entities.Replace(markdown), nil
}
