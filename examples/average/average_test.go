package average

import (
	"testing"

	"github.com/llopt/llopt/pkg/passtest"
)

func TestFixtures(t *testing.T) { passtest.Run(t, "testdata", Pass) }
