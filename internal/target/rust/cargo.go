package rust

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/govgrind/govgrind/internal/proc"
	"github.com/govgrind/govgrind/internal/target"
	"github.com/govgrind/govgrind/result"
)

var choosesPackages = regexp.MustCompile(`^(-p|--package|--workspace$|--all$)`)

// build has cargo build the bench targets, with symbols and line numbers, and returns them in order.
func (t *Spec) build(ctx context.Context, ws *target.Workspace) (targets []benchTarget, err error) {
	dir := ws.Path(t.Cargo)
	manifest, err := os.ReadFile(filepath.Join(dir, "Cargo.toml"))
	if err != nil {
		return nil, fmt.Errorf("%s has no Cargo.toml: give --cargo the folder of a package or a workspace", t.Name())
	}
	args := append([]string{"bench", "--no-run", "--quiet", "--message-format=json-render-diagnostics"}, t.Flags...)
	if isWorkspace.Match(manifest) && !slices.ContainsFunc(t.Flags, choosesPackages.MatchString) {
		args = append(args, "--workspace")
	}
	cmd := exec.Command("cargo", args...)
	cmd.Dir = dir
	symbols := []string{"CARGO_PROFILE_BENCH_DEBUG=true", "CARGO_PROFILE_BENCH_STRIP=false"}
	cmd.Env = slices.Concat(symbols, os.Environ(), ws.Env.Given())
	ws.Progress("building the bench targets")
	ctx, cancel := ws.Bounded(ctx)
	defer cancel()
	out, err := proc.Output(ctx, cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("cargo was not found on PATH: install Rust")
	} else if err != nil {
		return nil, fmt.Errorf("cargo cannot build the benchmarks: %w", err)
	}
	namesakes := map[string]int{}
	for line := range bytes.Lines(out) {
		var artifact struct {
			Executable string
			Manifest   string `json:"manifest_path"`
			Profile    struct{ Test bool }
			Target     struct {
				Name string
				Kind []string
			}
		}
		if json.Unmarshal(line, &artifact) == nil && artifact.Executable != "" &&
			!slices.Contains(artifact.Target.Kind, "proc-macro") &&
			(artifact.Profile.Test || slices.Contains(artifact.Target.Kind, "bench")) {
			targets = append(targets, benchTarget{artifact.Executable, artifact.Target.Name, filepath.Dir(artifact.Manifest)})
			namesakes[artifact.Target.Name]++
		}
	}
	// Bench targets of one name in several packages are told apart by their folders.
	root, _ := filepath.EvalSymlinks(dir)
	for i, built := range targets {
		if below, err := filepath.Rel(root, built.dir); err == nil && namesakes[built.name] > 1 {
			targets[i].name = filepath.Join(below, built.name)
		}
	}
	slices.SortFunc(targets, func(a, b benchTarget) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.executable, b.executable))
	})
	return targets, nil
}

// Follow implements target.Follower. Cargo takes a build in a target folder that revisions share
// for fresh if its files are newer than the source, so each tree builds into its own.
func (t *Spec) Follow(_ context.Context, tree *target.Tree, env []string) ([]string, []result.Warning) {
	if t.Binary != "" {
		return env, nil
	}
	own := []string{"CARGO_TARGET_DIR=" + filepath.Join(tree.Dir, "target")}
	return slices.Concat(own, target.Among(tree.Environ(), "RUSTFLAGS PKG_CONFIG_PATH "+target.CompilerVariables), env), nil
}
