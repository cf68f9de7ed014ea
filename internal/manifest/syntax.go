package manifest

import (
	"bytes"
	"fmt"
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
	problem := diag.Problem{File: file, Message: "has an alias with no anchor before it", Remedy: "define the anchor, or quote a value that begins with *"}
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
		return diag.Problem{File: file, Line: problem.Line, Message: fmt.Sprintf("nests deeper than %d levels", MaxDepth), Remedy: "flatten it"}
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
			return diag.Problem{File: file, Line: number, Message: "is indented with a tab, which YAML forbids", Remedy: "indent with spaces"}
		case bytes.HasPrefix(content, []byte("\u00a0")):
			return diag.Problem{File: file, Line: number, Message: "is indented with a no-break space", Remedy: "indent with ordinary spaces"}
		case spaceAfterKey.Match(content):
			return diag.Problem{File: file, Line: number, Message: "has a no-break space after a key", Remedy: "use an ordinary space"}
		case bytes.HasPrefix(line, []byte("```")):
			return diag.Problem{File: file, Line: number, Message: "has a Markdown code fence", Remedy: "remove the lines that begin with ```"}
		}
	}
	return problem
}
