package cli_test

import (
	"regexp"
	"strings"
)

// block is a fenced block of a Markdown page.
type block struct {
	line           int
	language, text string
	// coveredBy is the test named by a "<!-- run by TestName -->" line just above the block.
	coveredBy string
	// untested says that the line just above tells the reader so, and why.
	untested bool
	// output is the text or mermaid block that follows it with nothing in between.
	output string
}

var (
	fenceLine    = regexp.MustCompile("^( *)(`{3,})(\\w*)\\s*$")
	untestedLine = regexp.MustCompile(`^\s*\*Not tested: .+\*$`)
	coveredLine  = regexp.MustCompile(`^\s*<!-- run by (\S+) -->\s*$`)
)

func blocksOf(page string) []block {
	var blocks []block
	var indent, fence, above string
	for i, line := range strings.Split(page, "\n") {
		match := fenceLine.FindStringSubmatch(line)
		switch last := len(blocks) - 1; {
		case fence == "" && match != nil:
			indent, fence = match[1], match[2]
			opened := block{line: i + 1, language: match[3], untested: untestedLine.MatchString(above)}
			if covered := coveredLine.FindStringSubmatch(above); covered != nil {
				opened.coveredBy = covered[1]
			}
			if (opened.language == "text" || opened.language == "mermaid") && last >= 0 && above == "" {
				opened.language = "output"
			}
			blocks = append(blocks, opened)
		case fence == "":
			if strings.TrimSpace(line) != "" {
				above = line
			}
		case match != nil && match[2] == fence:
			fence, above = "", ""
			if blocks[last].language == "output" {
				blocks[last-1].output = blocks[last].text
				blocks = blocks[:last]
			}
		default:
			blocks[last].text += strings.TrimPrefix(line, indent) + "\n"
		}
	}
	return blocks
}
