package cli_test

import (
	"bufio"
	"strings"
	"testing"

	"github.com/creack/pty"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
)

func TestColourOnlyOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		testenv.Lacks(t, "no pseudo-terminal: %v", err)
	}
	defer screen.Close()
	defer terminal.Close()
	t.Setenv("TERM", "xterm")
	args, lines := []string{"validate", "missing.yaml"}, bufio.NewReader(screen)
	for noColor, coloured := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		cli.Run(t.Context(), args, nil, terminal, terminal)
		if line, _ := lines.ReadString('\n'); strings.Contains(line, "\x1b[1;31merror") != coloured {
			t.Errorf("with NO_COLOR=%q the terminal got %q", noColor, line)
		}
		var file strings.Builder
		if cli.Run(t.Context(), args, nil, &file, &file); !strings.HasPrefix(file.String(), "error: ") {
			t.Errorf("a file got %q", &file)
		}
	}
}
