package command

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/shell"
	"github.com/llopt/llopt/pkg/irtext"
)

// destination is where a path leads.
type destination struct {
	// path has its links followed, even to a file that does not exist yet.
	path string
	// descriptor is the open file that a path such as /dev/stdout names, or -1.
	descriptor int
	// existing is nil for a new file.
	existing fs.FileInfo
}

// locate follows a path. standardStream stands for the given one.
func locate(path string, stream *os.File, descriptor int) destination {
	if path == standardStream {
		info, _ := stream.Stat() // nil if it is closed
		return destination{descriptor: descriptor, existing: info}
	}
	d := destination{path: path, descriptor: -1}
	d.existing, _ = os.Stat(path) // writing will tell of any failure
	const mostLinks = 40          // as in Linux
	for range mostLinks {
		folder, name := filepath.Split(d.path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil || name == "" {
			break
		}
		d.path = filepath.Join(folder, name)
		if n, err := strconv.Atoi(name); err == nil && holdsDescriptors(folder) {
			d.descriptor = n
			break
		}
		link, err := os.Readlink(d.path)
		if err != nil {
			break
		}
		d.path = link
		if !filepath.IsAbs(link) {
			d.path = folder + string(filepath.Separator) + link // Join would take ".." for the way back
		}
	}
	return d
}

func locateInput(path string) destination  { return locate(path, os.Stdin, 0) }
func locateOutput(path string) destination { return locate(path, os.Stdout, 1) }

func holdsDescriptors(folder string) bool {
	own, err := filepath.EvalSymlinks("/dev/fd")
	return err == nil && folder == own
}

// isDevice reports whether the destination is a device, a pipe or anything else that cannot be replaced.
func (d destination) isDevice() bool { return d.existing != nil && !d.existing.Mode().IsRegular() }

// key is the same for every path to one place.
func (d destination) key() string {
	if d.descriptor >= 0 {
		return strconv.Itoa(d.descriptor)
	}
	path, _ := filepath.Abs(d.path) // empty, if the working folder is gone
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

// clashes reports whether writing to d would spoil what e holds, or will hold.
func (d destination) clashes(e destination) bool {
	if d.isDevice() {
		return d.descriptor >= 0 && d.descriptor == e.descriptor
	}
	return d.key() == e.key() || d.existing != nil && e.existing != nil && os.SameFile(d.existing, e.existing)
}

// isIR reports whether the destination has the name or the contents of an IR file.
func (d destination) isIR() bool {
	if d.descriptor >= 0 || d.isDevice() {
		return false
	}
	if hasExtension(d.path, ".ll") || hasExtension(d.path, ".bc") {
		return true
	}
	file, err := os.Open(d.path)
	if err != nil {
		return false
	}
	defer file.Close()
	const longestPreamble = 1 << 20
	start, _ := io.ReadAll(io.LimitReader(file, longestPreamble)) // a part will do
	return irtext.StartsLikeIR(string(start))
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// claim is a file that the command uses, and what for.
type claim struct {
	role string
	destination
}

// validateFiles refuses, before anything is written, a command that would lose a file.
func (c *command) validateFiles() error {
	if hasExtension(c.output, ".bc") && !c.disableOutput {
		return errors.Errorf("-o %s names bitcode, and llopt writes text; for bitcode, run: llopt %s | llvm-as -o %s",
			c.output, shell.Join(append(c.replay, c.inputs...)...), shell.Join(c.output))
	}
	if len(c.inputs) == 1 && c.checkAgainst == "" && c.reportPath == "" && c.remarksOutput == "" {
		return nil // one output, which may be the input
	}
	claims, err := c.claimIR()
	if err != nil {
		return err
	}
	for _, side := range []struct{ flag, path string }{
		{"-pass-remarks-output", c.remarksOutput},
		{"-report", c.reportPath},
	} {
		if side.path == "" {
			continue
		}
		d := locateOutput(side.path)
		for _, other := range claims {
			if d.clashes(other.destination) {
				return errors.Errorf("%s=%s would overwrite %s", side.flag, side.path, other.role)
			}
		}
		if d.isIR() {
			return errors.Errorf("%s=%s names an IR file; give it a file of its own", side.flag, side.path)
		}
		claims = append(claims, claim{"the output of " + side.flag, d})
	}
	return nil
}

// claimIR lists the IR files that are read and written. An output may replace its own input, and no other.
func (c *command) claimIR() ([]claim, error) {
	var claims []claim
	readers := map[string]string{}
	read := func(path string) string {
		d := locateInput(path)
		claims = append(claims, claim{"the input " + displayName(path), d})
		readers[d.key()] = path
		return d.key()
	}
	if c.checkAgainst != "" {
		read(c.checkAgainst)
	}
	own := make([]string, len(c.inputs))
	for i, input := range c.inputs {
		own[i] = read(input)
	}
	writers := map[string]string{}
	for i, input := range c.inputs {
		output := c.outputFor(input)
		if output == "" {
			continue
		}
		d := locateOutput(output)
		key := d.key()
		if other, taken := writers[key]; taken && !d.isDevice() {
			return nil, errors.Errorf("%s and %s would both be written to %s", other, input, output)
		}
		if other, taken := readers[key]; taken && key != own[i] && !d.isDevice() {
			return nil, errors.Errorf("the output for %s would overwrite the input %s", displayName(input), other)
		}
		writers[key] = input
		claims = append(claims, claim{"the IR output", d})
	}
	return claims, nil
}
