package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// pythonVar names a Python that can import code_puppy, if python3 cannot.
const pythonVar = "GUARDCTL_TEST_PUPPY_PYTHON"

func TestCodePuppy(t *testing.T) {
	const locate = "import importlib.util, sys; assert importlib.util.find_spec('code_puppy'); print(sys.executable, end='')"
	found, err := exec.Command(cmp.Or(os.Getenv(pythonVar), "python3"), "-Bc", locate).Output()
	if err != nil {
		testenv.Unavailable(t, "cannot import code_puppy; run: export "+pythonVar+"=$(.ci/code-puppy.sh)")
	}
	suite, _ := filepath.Abs("testdata/code_puppy_suite.py")
	guardctl := filepath.Join(bin(t), "guardctl")
	for name, prefix := range map[string][]string{"alone": nil, "under run": {guardctl, "run", "--"}} {
		t.Run(name, func(t *testing.T) {
			if !testenv.InNamespaces(t) {
				return
			}
			env := []string{"HOME=" + t.TempDir(), "PATH=" + bin(t) + ":/usr/bin:/bin"}
			for _, argv := range [][]string{{guardctl, "install", "code-puppy"}, slices.Concat(prefix, []string{string(found), "-B", suite})} {
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir, cmd.Env = t.TempDir(), env
				out, err := cmd.CombinedOutput()
				if t.Logf("%s", out); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
