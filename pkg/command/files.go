package command

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"unsafe"

	"github.com/llopt/llopt/pkg/irtext"
)

func displayName(path string) string {
	if path == standardStream {
		return "<stdin>"
	}
	return path
}

// fileError words a failure of the system like any other error in a file.
func fileError(name, action string, err error) error {
	if err == nil {
		return nil
	}
	if detailed, ok := errors.AsType[*fs.PathError](err); ok {
		err = detailed.Err
	}
	return &irtext.Error{File: name, Message: "cannot " + action + " it: " + err.Error()}
}

// readFile tells expect the size of the text, as soon as that is known.
func readFile(path string, expect func(size int)) (_ string, err error) {
	file := os.Stdin
	if path != standardStream {
		file, err = os.Open(path)
		if err != nil {
			return "", fileError(path, "read", err)
		}
		defer file.Close()
	}
	var text bytes.Buffer
	switch info, err := file.Stat(); {
	case err != nil || !info.Mode().IsRegular():
		defer func() { expect(text.Len()) }()
	case info.Size() > irtext.MaxSize:
		return "", irtext.TooLarge(displayName(path))
	default:
		expect(int(info.Size()))
		text.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = text.ReadFrom(io.LimitReader(file, irtext.MaxSize+1))
	// Nothing else holds the bytes, and a copy would cost as much memory again.
	return unsafe.String(unsafe.SliceData(text.Bytes()), text.Len()), fileError(displayName(path), "read", err)
}

// writeFile replaces a regular file all at once. It writes open files, devices and pipes in place.
func writeFile(path string, raise shield, write func(io.Writer) error) error {
	switch d := locateOutput(path); {
	case path == standardStream:
		return fileError("<stdout>", "write", write(os.Stdout))
	case d.descriptor >= 0:
		return fileError(path, "write", write(openFile(d.descriptor)))
	case d.isDevice():
		return fileError(path, "write", create(path, os.O_WRONLY, write))
	default:
		defer raise()()
		return fileError(path, "write", replace(d, write))
	}
}

// openFile returns a file that the process was started with. Opening it anew would lose its offset.
func openFile(descriptor int) *os.File {
	if streams := []*os.File{os.Stdin, os.Stdout, os.Stderr}; descriptor < len(streams) {
		return streams[descriptor]
	}
	return os.NewFile(uintptr(descriptor), "")
}

func replace(d destination, write func(io.Writer) error) error {
	if _, err := os.Readlink(d.path); err == nil {
		return errors.New("its links form a loop")
	}
	temporary := filepath.Join(filepath.Dir(d.path), ".llopt-"+strconv.FormatUint(rand.Uint64(), 36))
	defer os.Remove(temporary)
	if err := create(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, write); err != nil {
		return err
	}
	if d.existing != nil {
		if err := os.Chmod(temporary, d.existing.Mode()); err != nil {
			return err
		}
	}
	return os.Rename(temporary, d.path)
}

func create(path string, mode int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, mode, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}
