package testenv

import (
	"io/fs"
	"os"
	"testing"
)

// Files returns the text of each regular file below a folder, by its path from there.
func Files(t testing.TB, dir string) map[string]string {
	t.Helper()
	files, top := map[string]string{}, os.DirFS(dir)
	Must(t, fs.WalkDir(top, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := fs.ReadFile(top, file)
		files[file] = string(text)
		return err
	}))
	return files
}
