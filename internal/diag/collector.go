package diag

import "fmt"

// Errorf returns an error in the field at a path, which is nil if there is no such field.
func Errorf(at *Path, remedy, format string, args ...any) Problem {
	return Problem{At: at, Field: at.String(), Message: fmt.Sprintf(format, args...), Remedy: remedy}
}

// Warningf is Errorf for a problem that does not stop the work.
func Warningf(at *Path, remedy, format string, args ...any) Problem {
	problem := Errorf(at, remedy, format, args...)
	problem.Warning = true
	return problem
}

// InFile returns an error at a line of a file, or with line 0 in the whole file.
func InFile(file string, line int, remedy, format string, args ...any) Problem {
	return Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...), Remedy: remedy}
}

// Collector gathers problems, so that a check can go on after one. The zero value is ready to use.
type Collector struct {
	Problems Problems
	// reported is the path and format of each problem that is to be given only once.
	reported map[[2]string]bool
}

// Add adds problems as they are.
func (c *Collector) Add(problems ...Problem) { c.Problems = append(c.Problems, problems...) }

// AddError adds the problems that an error holds, and nothing for nil.
func (c *Collector) AddError(err error) { c.Add(ProblemsOf(err)...) }

// Fail adds an error.
func (c *Collector) Fail(at *Path, remedy, format string, args ...any) {
	c.Add(Errorf(at, remedy, format, args...))
}

// Warn adds a warning.
func (c *Collector) Warn(at *Path, remedy, format string, args ...any) {
	c.Add(Warningf(at, remedy, format, args...))
}

// WarnUnused is Warn for a setting that reaches nothing on this cluster.
func (c *Collector) WarnUnused(at *Path, remedy, format string, args ...any) {
	problem := Warningf(at, remedy, format, args...)
	problem.Unused = true
	c.Add(problem)
}

// FailOnce is Fail for a field that many namespaces inherit.
func (c *Collector) FailOnce(at *Path, remedy, format string, args ...any) {
	if c.isFirst(at, format) {
		c.Fail(at, remedy, format, args...)
	}
}

// WarnOnce is Warn for a field that many namespaces inherit.
func (c *Collector) WarnOnce(at *Path, remedy, format string, args ...any) {
	if c.isFirst(at, format) {
		c.Warn(at, remedy, format, args...)
	}
}

func (c *Collector) isFirst(at *Path, format string) bool {
	if c.reported == nil {
		c.reported = map[[2]string]bool{}
	}
	key := [2]string{at.String(), format}
	seen := c.reported[key]
	c.reported[key] = true
	return !seen
}
