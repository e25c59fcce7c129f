package git_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/govgrind/govgrind/internal/git"
	"github.com/govgrind/govgrind/internal/git/gittest"
)

func TestAShallowCloneSaysHowToFetch(t *testing.T) {
	origin := gittest.New(t, "echo 1 >f; commit; git checkout -qb topic; echo 2 >f; commit; echo 3 >f; commit")
	for rev, want := range map[string]string{"main": "1", "origin/main": "1", "HEAD~1": "2"} {
		clone := git.Repo{Root: t.TempDir()}
		gittest.Run(t, clone.Root, "git clone -q --depth 1 file://"+origin.Root+" .")
		_, err := clone.Resolve(t.Context(), rev)
		advice := regexp.MustCompile("`(git fetch [^`]*)`").FindStringSubmatch(fmt.Sprint(err))
		if advice == nil {
			t.Fatalf("%s: the error is %v", rev, err)
		}
		gittest.Run(t, clone.Root, advice[1])
		commit, err := clone.Resolve(t.Context(), rev)
		if err != nil {
			t.Fatalf("%s did not help: %v", advice[1], err)
		}
		dir := t.TempDir()
		if err := clone.Checkout(t.Context(), commit, dir); err != nil {
			t.Fatal(err)
		}
		if got := gittest.Run(t, dir, "git log >/dev/null; cat f"); got != want {
			t.Errorf("%s holds %s, want %s", rev, got, want)
		}
	}
}

func TestResolveTakesNoOptionOrRange(t *testing.T) {
	repo := gittest.New(t, "echo 1 >f; commit")
	for _, rev := range []string{"--all", "^HEAD", "HEAD..HEAD", "HEAD:f", ""} {
		if commit, err := repo.Resolve(t.Context(), rev); err == nil {
			t.Errorf("%q resolved to %q", rev, commit)
		}
	}
}

func TestCheckoutFromUnusualClones(t *testing.T) {
	origin := gittest.New(t, `git config uploadpack.allowFilter true
		mkdir d; echo 1 >d/f; commit; git tag -a v1 -m v1; echo 2 >d/f; commit`)
	for name, script := range map[string]string{
		"partial":  "git clone -q --filter=blob:none file://$origin .",
		"sparse":   "git clone -q --sparse $origin .; git sparse-checkout init --cone --sparse-index",
		"worktree": "git -C $origin worktree add -q --detach $PWD",
	} {
		t.Run(name, func(t *testing.T) {
			clone, dir := git.Repo{Root: t.TempDir()}, filepath.Join(t.TempDir(), "new")
			gittest.Run(t, clone.Root, "origin="+origin.Root+"\n"+script)
			commit, err := clone.Resolve(t.Context(), "v1")
			if err == nil {
				err = clone.Checkout(t.Context(), commit, dir)
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := gittest.Run(t, dir, "cat d/f; git describe --dirty"); got != "1\nv1" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestBisect(t *testing.T) {
	repo := gittest.New(t, "for i in 1 2 3 4 5 6; do echo $i >f; commit $i; git tag c$i; done")
	for skipped, want := range map[string]int{"": 1, "3": 2} {
		suspects, err := repo.Bisect(t.Context(), t.TempDir(), gittest.Run(t, repo.Root, "git rev-parse c1"),
			gittest.Run(t, repo.Root, "git rev-parse c6"), func(id string) (git.Mark, error) {
				commit, err := repo.Describe(t.Context(), id)
				if commit.Subject == skipped {
					return git.Skip, err
				}
				return map[bool]git.Mark{false: git.Good, true: git.Bad}[commit.Subject >= "4"], err
			})
		culprit := gittest.Run(t, repo.Root, "git rev-parse c4")
		if err != nil || len(suspects) != want || suspects[0] != culprit && suspects[want-1] != culprit {
			t.Errorf("skipping %q: got %v, %v; want %d with %s", skipped, suspects, err, want, culprit)
		}
	}
}

func TestResolveSearchesMessages(t *testing.T) {
	repo := gittest.New(t, "echo 1 >f; commit needle; echo 2 >f; commit")
	if commit, err := repo.Resolve(t.Context(), ":/needle"); commit != gittest.Run(t, repo.Root, "git rev-parse HEAD~") {
		t.Errorf("got %q, %v", commit, err)
	}
}

func TestACheckoutHasTheReplacedHistory(t *testing.T) {
	for _, cut := range []string{"git replace --graft HEAD~", "mkdir -p .git/info; git rev-parse HEAD~ >.git/info/grafts"} {
		repo, dir := gittest.New(t, "for i in 1 2 3; do echo $i >f; commit; done; "+cut), t.TempDir()
		if err := repo.Checkout(t.Context(), gittest.Run(t, repo.Root, "git rev-parse HEAD 2>/dev/null"), dir); err != nil {
			t.Fatal(err)
		}
		if got := gittest.Run(t, dir, "git rev-list --count HEAD 2>/dev/null"); got != "2" {
			t.Errorf("after %s, there are %s commits", cut, got)
		}
	}
}

func TestTheFilesOfAnUncommittedSubmoduleAreNew(t *testing.T) {
	library := gittest.New(t, "echo 1 >lib.c; commit")
	repo := gittest.New(t, "echo 1 >f; commit; git -c protocol.file.allow=always submodule -q add "+library.Root+" lib")
	status, err := repo.Status(t.Context(), gittest.Run(t, repo.Root, "git rev-parse HEAD"))
	if got := fmt.Sprint(status.Untracked); err != nil || got != "[lib/lib.c]" {
		t.Errorf("got %+v, %v", status, err)
	}
}
