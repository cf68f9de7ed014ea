package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"tenantset.dev/tenantset/internal/testenv"
)

// outline is what a reader of a page can follow and see, apart from its code blocks and comments.
type outline struct {
	links, anchors []string
	prose          string
}

// notInAnchor is what GitHub drops from a heading to make its anchor.
var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

func outlineOf(t *testing.T, page string) outline {
	t.Helper()
	source, err := os.ReadFile(page)
	testenv.Must(t, err)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	found := outline{prose: textOf(document, source)}
	repeats := map[string]int{}
	testenv.Must(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			found.links = append(found.links, string(node.Destination))
		case *ast.Heading:
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(textOf(node, source)), ""), " ", "-")
			if repeats[anchor]++; repeats[anchor] > 1 {
				anchor += "-" + strconv.Itoa(repeats[anchor]-1)
			}
			found.anchors = append(found.anchors, anchor)
		}
		return ast.WalkContinue, nil
	}))
	return found
}

func textOf(node ast.Node, source []byte) string {
	var all strings.Builder
	if leaf, isText := node.(*ast.Text); isText {
		all.Write(leaf.Value(source))
		if leaf.SoftLineBreak() {
			all.WriteString("\n")
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if child.Type() == ast.TypeBlock {
			all.WriteString("\n")
		}
		all.WriteString(textOf(child, source))
	}
	return all.String()
}

// resolveLink returns the file and the anchor to which a link on a page leads.
func resolveLink(page, link string) (file, anchor string) {
	file, anchor, _ = strings.Cut(link, "#")
	if file == "" {
		return page, anchor
	}
	return filepath.Join(filepath.Dir(page), file), anchor
}

func TestDocsLinksLeadToAFileAndAHeading(t *testing.T) {
	t.Parallel()
	outlines := map[string]outline{}
	for _, page := range allPages(t) {
		outlines[page] = outlineOf(t, page)
	}
	for page, found := range outlines {
		for _, link := range found.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor := resolveLink(page, link)
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if anchor != "" && !slices.Contains(outlines[file].anchors, anchor) {
				t.Errorf("%s links to %s, and that page has only the headings %v", page, link, outlines[file].anchors)
			}
		}
	}
}

func TestDocsIndexListsEveryPage(t *testing.T) {
	t.Parallel()
	docs := filepath.Join(testenv.Root(t), "docs")
	index := filepath.Join(docs, "README.md")
	listed := map[string]bool{index: true}
	for _, link := range outlineOf(t, index).links {
		file, _ := resolveLink(index, link)
		listed[file] = true
	}
	checked := allPages(t)
	for name := range testenv.Files(t, docs) {
		switch page := filepath.Join(docs, name); {
		case filepath.Ext(name) != ".md":
		case !slices.Contains(checked, page):
			t.Errorf("no test reads docs/%s; put it directly into one of the folders of docs/", name)
		case !listed[page]:
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

var namedTest = regexp.MustCompile(`\bTest[A-Z]\w+|\w+_test\.go`)

func TestDocsForUsersNameNoTest(t *testing.T) {
	t.Parallel()
	for _, page := range allPages(t) {
		if filepath.Base(filepath.Dir(page)) == "contributing" {
			continue
		}
		if names := namedTest.FindAllString(outlineOf(t, page).prose, -1); names != nil {
			t.Errorf("%s names %v; say what is tested in docs/reference/tested.md", page, names)
		}
	}
}

var namedPage = regexp.MustCompile(`\bdocs/[\w/-]+\.md\b`)

// Messages and comments name pages too, and a move of the page would leave them behind.
func TestDocsThatTheSourceNamesExist(t *testing.T) {
	t.Parallel()
	root := testenv.Root(t)
	for _, folder := range []string{"cmd", "e2e", "fixtures", "fn", "generators", "internal", "schemas"} {
		for name, source := range testenv.Files(t, filepath.Join(root, folder)) {
			// The files that a test makes up may have any name.
			if strings.Contains(name, "testdata/") || folder == "internal" && strings.HasSuffix(name, "_test.go") {
				continue
			}
			for _, page := range namedPage.FindAllString(source, -1) {
				if _, err := os.Stat(filepath.Join(root, page)); err != nil {
					t.Errorf("%s/%s names %s, which does not exist", folder, name, page)
				}
			}
		}
	}
}
