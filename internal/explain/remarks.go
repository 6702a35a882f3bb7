package explain

import (
	"fmt"
	"io"

	"github.com/pkg/errors"
	"go.yaml.in/yaml/v3"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/pass"
)

// Remark returns a remark as opt prints it, followed by where it comes from.
func Remark(r pass.Remark) string {
	return fmt.Sprintf("remark: %s: %s [%s/%s in @%s]", place(r.Location), r.Message, r.Pass, r.Rule, r.Function)
}

func place(at irx.Location) string {
	if at.Line == 0 {
		return "<unknown>:0:0"
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

// record is a remark in LLVM's YAML.
type record struct {
	Pass     string     `yaml:"Pass"`
	Name     string     `yaml:"Name"`
	DebugLoc *location  `yaml:"DebugLoc,flow,omitempty"`
	Function string     `yaml:"Function"`
	Args     []argument `yaml:"Args"`
}

type location struct {
	File   string `yaml:"File"`
	Line   int    `yaml:"Line"`
	Column int    `yaml:"Column"`
}

type argument struct {
	String string `yaml:"String"`
}

// RemarksYAML writes remarks in the format of opt's -pass-remarks-output.
func RemarksYAML(w io.Writer, remarks []pass.Remark) error {
	for _, r := range remarks {
		entry := record{Pass: r.Pass, Name: r.Rule, Function: r.Function, Args: []argument{{r.Message}}}
		kind := "Passed"
		if r.Location.Line > 0 {
			entry.DebugLoc = new(location(r.Location))
		}
		if r.Missed {
			kind = "Missed"
		}
		text, err := yaml.Marshal(entry)
		if err == nil {
			_, err = fmt.Fprintf(w, "--- !%s\n%s...\n", kind, text)
		}
		if err != nil {
			return errors.WithStack(err)
		}
	}
	return nil
}
