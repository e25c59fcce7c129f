name: govgrind
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  guard:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      # Add a step here that installs what your project needs to build and run its benchmarks.
      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y valgrind libc6-dbg
          git clone --depth 1 "${{ vars.GOVGRIND_REPO }}" "$RUNNER_TEMP/govgrind"
          go -C "$RUNNER_TEMP/govgrind" install ./cmd/govgrind
      - name: Measure
        id: measure
        run: govgrind suite --against HEAD^ --markdown > "$RUNNER_TEMP/report.md"
      - name: Summarise
        if: ${{ !cancelled() && steps.measure.outcome != 'skipped' }}
        run: cat "$RUNNER_TEMP/report.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        if: ${{ failure() && steps.measure.outcome == 'failure' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr comment ${{ github.event.number }} --body-file "$RUNNER_TEMP/report.md"
