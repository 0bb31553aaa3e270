package simd

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// These tests read the NEON assembly, so they run on any machine.

const neonFile = "kernels_arm64.s"

func neonSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile(neonFile)
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestEveryKernelHasNEON(t *testing.T) {
	source := neonSource(t)
	for _, name := range kernelNames {
		if !strings.Contains(source, "TEXT ·"+name+"NEON(SB)") {
			t.Errorf("%s runs in plain Go on arm64; go generate says why", name)
		}
	}
}

func TestEncodingsDisassembleToTheirComments(t *testing.T) {
	source := neonSource(t)
	words := regexp.MustCompile(`WORD \$(0x\w{8}) // (.*)`).FindAllStringSubmatch(source, -1)
	if len(words) == 0 || len(words) != strings.Count(source, "WORD") {
		t.Fatalf("%d of %d encodings have a comment", len(words), strings.Count(source, "WORD"))
	}
	for _, word := range words {
		encoding, err := strconv.ParseUint(word[1], 0, 32)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(encoding)))
		if err != nil {
			t.Fatalf("%s: %v", word[0], err)
		}
		if text := arm64asm.GNUSyntax(decoded); text != word[2] {
			t.Errorf("%s is really %s", word[0], text)
		}
	}
}

func TestNEONLeavesReservedRegistersAlone(t *testing.T) {
	reserved := regexp.MustCompile(`.*\b([Rxw](16|17|18|27|28|29|30)|R18_PLATFORM|g|LR|RSP)\b.*`)
	if lines := reserved.FindAllString(neonSource(t), -1); lines != nil {
		t.Errorf("reserved registers are used in %q", lines)
	}
}

// A notebook's compiled cells are plugins, for which all assembly is built with -dynlink.
func TestNEONAssemblesForPlugins(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	headers := filepath.Join(strings.TrimSpace(string(root)), "pkg", "include")
	for _, system := range []string{"linux", "darwin"} {
		assemble := exec.Command("go", "tool", "asm", "-p", "simd", "-dynlink", "-I", headers, "-o", filepath.Join(t.TempDir(), "kernels.o"), neonFile)
		assemble.Env = append(os.Environ(), "GOOS="+system, "GOARCH=arm64")
		if output, err := assemble.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", system, err, output)
		}
	}
}
