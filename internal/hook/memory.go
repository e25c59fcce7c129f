package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/govgrind/govgrind/internal/atomicfile"
	"github.com/govgrind/govgrind/internal/monitor"
)

const memoryInterval = 10 * time.Millisecond

// recordMemory writes memory.csv while the target runs, and memory.svg afterwards.
func recordMemory(_ context.Context, s site) (func(error) error, error) {
	m, err := monitor.Attach(monitor.Options{PID: s.PID, Current: s.Current, Interval: memoryInterval, MemoryOnly: true})
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(s.dir, "memory.csv"))
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	log, err := monitor.NewCSV(file, m.Columns())
	if err != nil {
		return nil, errors.Join(err, m.Close(), file.Close())
	}
	plot := monitor.NewPlot(s.Case.Name, m.Columns())
	stop := m.Go(nil, log, plot)
	return func(error) error {
		return errors.Join(stop(), m.Close(), file.Close(), atomicfile.Write(filepath.Join(s.dir, "memory.svg"), plot.Draw))
	}, nil
}
