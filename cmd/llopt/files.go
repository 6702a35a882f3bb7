package main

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

// writeFile replaces a regular file all at once, and writes devices and pipes in place.
func writeFile(path string, raise shield, write func(io.Writer) error) error {
	if path == standardStream {
		return fileError("<stdout>", "write", write(os.Stdout))
	}
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return fileError(path, "write", create(path, os.O_WRONLY, write))
	}
	destination, _ := filepath.EvalSymlinks(path) // empty for a new file
	destination = cmp.Or(destination, path)
	temporary := filepath.Join(filepath.Dir(destination), ".llopt-"+strconv.FormatUint(rand.Uint64(), 36))

	defer raise()()
	defer os.Remove(temporary)
	err = create(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, write)
	if err == nil && existing != nil {
		err = os.Chmod(temporary, existing.Mode())
	}
	if err == nil {
		err = os.Rename(temporary, destination)
	}
	return fileError(path, "write", err)
}

func create(path string, mode int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, mode, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}
