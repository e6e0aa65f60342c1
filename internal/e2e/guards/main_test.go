package guards

import (
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
