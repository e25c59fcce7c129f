package python

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/govgrind/govgrind/internal/host"
	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

var (
	//go:embed harness/probe.py
	probeSource string
	//go:embed harness/boot.py
	bootSource string
	//go:embed harness/govgrind_*.py
	modules embed.FS
)

// An interpreter is a CPython, with the folder and the servers that its snippets share.
type interpreter struct {
	ws         *target.Workspace
	executable string
	version    string
	minor      int
	// identity changes when the interpreter, a library beneath it or the harness does.
	identity   string
	env        target.Variables
	searchPath string
	// warnings hold for every count.
	warnings []result.Warning
	// shared holds the harness, bytecode, requests and replies.
	shared   *os.File
	requests atomic.Int64

	mu sync.Mutex
	// servers holds the plain server and the one for Python frames.
	servers map[bool]*server
}

func findInterpreter(ctx context.Context, ws *target.Workspace, name string) (*interpreter, error) {
	facts, err := probe(ctx, ws, cmp.Or(name, "python3"))
	if err != nil {
		return nil, fmt.Errorf("%w\n(govgrind needs CPython 3.8 or later: choose one with --interpreter)", err)
	}
	implementation, userBase, libraries := facts[0], facts[3], facts[4:]
	py := &interpreter{ws: ws, version: facts[1], executable: facts[2], servers: map[bool]*server{}}
	implementation = strings.Replace(implementation, "cpython", "CPython", 1)
	if _, err := fmt.Sscanf(py.version, "3.%d", &py.minor); err != nil || py.minor < 8 || implementation != "CPython" {
		return nil, fmt.Errorf("%s is %s %s, and govgrind needs CPython 3.8 or later: choose one with --interpreter",
			py.executable, implementation, py.version)
	}
	py.pinEnvironment(userBase)
	if ws.Valgrind != nil {
		py.warnings = target.PymallocWarnings(append(libraries, host.RealPath(py.executable)))
	}
	py.identity = host.Stamp(append(libraries, py.executable)...) + userBase + bootSource + target.HashHarness(modules)
	dir, err := os.MkdirTemp(ws.Temp, "python")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, modules); err != nil {
		return nil, err
	}
	py.shared, err = os.Open(dir)
	return py, err
}

// probe asks the program, which may be a shim that needs the user's environment, what it really is.
func probe(ctx context.Context, ws *target.Workspace, name string) ([]string, error) {
	path, err := ws.LookPath(name)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, "-B", "-c", probeSource)
	cmd.Dir = ws.Dir
	cmd.Env = append(cmd.Environ(), ws.Env.With().List()...)
	out, err := proc.Output(ctx, cmd)
	if ctx.Err() != nil {
		return nil, err
	}
	_, answer, _ := bytes.Cut(out, []byte("govgrind\x00"))
	if facts := strings.Split(string(answer), "\x00"); err == nil && len(facts) >= 4 {
		return facts, nil
	} else if err == nil {
		return nil, fmt.Errorf("%s is not a Python interpreter", name)
	}
	lines := strings.SplitN(err.Error(), "\n", 4)
	return nil, fmt.Errorf("%s is not a working Python: %s", name, strings.Join(lines[:min(3, len(lines))], "\n"))
}

func (py *interpreter) pinEnvironment(userBase string) {
	userSite := "PYTHONNOUSERSITE=1" // looking for a home that holds no packages would move the heap
	if userBase != "" {
		userSite = "PYTHONUSERBASE=" + userBase
	}
	py.env = py.ws.Env.With(
		userSite,
		"PYTHONHASHSEED=0",        // the order of sets, and collisions in dicts
		"LC_ALL=C.UTF-8",          // which codecs load
		"LD_BIND_NOW=1",           // symbol lookups at a function's first call
		"OMP_WAIT_POLICY=passive", // idle threads that spin
		"PYTHONPYCACHEPREFIX="+sharedDir+"/bytecode", // whether bytecode exists; nothing goes to the user's tree
	)
	delete(py.env, "PYENV_VERSION") // the probe has used it
	delete(py.env, "PYTHONDONTWRITEBYTECODE")
	// The harness adds these folders itself, or Python would list them as it starts.
	var folders []string
	for _, folder := range filepath.SplitList(py.env["PYTHONPATH"]) {
		folders = append(folders, portable(py.ws, cmp.Or(folder, ".")))
	}
	py.searchPath = strings.Join(folders, ":")
	delete(py.env, "PYTHONPATH")
	py.env["PATH"] = padPath(py.env["PATH"])
}

// padPath gives PATH a constant length, as os.environ puts it on the heap. It adds folders that cannot exist.
func padPath(path string) string {
	const block, filler = 4096, ":/dev/null/"
	size := (len(path)+len(filler))/block*block + block
	for size-len(path) >= 200+len(filler) {
		path += filler + strings.Repeat("x", 200-len(filler))
	}
	return path + filler + strings.Repeat("x", size-len(path)-len(filler))
}

// args returns the command line that starts a harness module.
func (py *interpreter) args(options []string, module ...string) []string {
	if py.minor >= 11 {
		options = append(options, "-P") // or 3.13 lists the user's folder to import linecache, before boot.py runs
	}
	return slices.Concat([]string{py.executable}, options, []string{"-c", bootSource, sharedDir + "/harness"}, module)
}

// command returns a native run of a harness module. Descriptors 3 and 4 are left for the caller.
func (py *interpreter) command(module ...string) *exec.Cmd {
	return &exec.Cmd{
		Path: py.executable, Args: py.args(nil, module...), Env: py.env.List(), Dir: py.ws.Dir,
		Stdout: py.ws.Output, Stderr: py.ws.Output, ExtraFiles: []*os.File{nil, nil, py.shared},
	}
}

// Close stops the servers.
func (py *interpreter) Close() error {
	for _, server := range py.servers {
		server.Stop()
	}
	return py.shared.Close()
}
