package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

var (
	yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	spaceAfterKey = regexp.MustCompile(`^[\w./-]+:\x{a0}`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '([\w-]+)'`)
)

// unknownAliasProblem gives the line in place of the name, which may be an unquoted password that begins with a star.
func unknownAliasProblem(file string, text []byte, name string) diag.Problem {
	problem := diag.InFile(file, 0, "define the anchor, or quote a value that begins with *",
		"has an alias with no anchor before it")
	if found := regexp.MustCompile(`\*` + name + `(?:[^\w-]|$)`).FindIndex(text); found != nil {
		problem.Line = 1 + bytes.Count(text[:found[0]], []byte("\n"))
	}
	return problem
}

func syntaxProblem(file string, text []byte, err error) diag.Problem {
	if match := unknownAnchor.FindStringSubmatch(err.Error()); match != nil {
		return unknownAliasProblem(file, text, match[1])
	}
	problem := diag.Problem{File: file, Message: "is not valid YAML: " + err.Error(), Remedy: "correct the syntax"}
	if match := yamlErrorLine.FindStringSubmatch(err.Error()); match != nil {
		problem.Line, _ = strconv.Atoi(match[1])
		problem.Message = "is not valid YAML: " + err.Error()[len(match[0]):]
	}
	if strings.Contains(problem.Message, "exceeded max depth") {
		return tooDeep(file, problem.Line, "flatten it")
	}
	// The parser stumbles at or just before a line that looks right and is not.
	number := 0
	for line := range bytes.Lines(text) {
		if number++; number < problem.Line-1 {
			continue
		} else if problem.Line > 0 && number > problem.Line+2 {
			break
		}
		switch content := bytes.TrimLeft(line, " -"); {
		case bytes.HasPrefix(content, []byte("\t")):
			return diag.InFile(file, number, "indent with spaces", "is indented with a tab, which YAML forbids")
		case bytes.HasPrefix(content, []byte("\u00a0")):
			return diag.InFile(file, number, "indent with ordinary spaces", "is indented with a no-break space")
		case spaceAfterKey.Match(content):
			return diag.InFile(file, number, "use an ordinary space", "has a no-break space after a key")
		case bytes.HasPrefix(line, []byte("```")):
			return diag.InFile(file, number, "remove the lines that begin with ```", "has a Markdown code fence")
		}
	}
	return problem
}

func tooDeep(file string, line int, remedy string) diag.Problem {
	return diag.InFile(file, line, remedy, "nests deeper than %d levels", MaxDepth)
}
