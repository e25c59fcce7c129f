package result

// A Shard is one part of a suite's run.
type Shard struct {
	// Index counts from 1 to Of.
	Index int `json:"index"`
	Of    int `json:"of"`
	// Source is equal in the shards of one run: it stands for the code, and for the choice of cases.
	Source string `json:"source"`
}
