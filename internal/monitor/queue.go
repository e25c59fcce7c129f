package monitor

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// backlogSize is how many rows wait for a broker that is away. Later ones are dropped.
	backlogSize = 10_000
	// batchSize is how many rows may await their confirmation at once.
	batchSize  = 64
	retryPause = 500 * time.Millisecond
	// drainLimit is how long Close waits for a broker that takes no rows.
	drainLimit = 3 * time.Second
)

// A Queue delivers rows to RabbitMQ in the background and in order, so that a broker that is slow
// or away never holds up the sampling. A row whose confirmation was lost is sent again.
type Queue struct {
	broker    Broker
	warn      func(string)
	backlog   chan []byte
	rows      int64
	confirmed atomic.Int64
	cancel    context.CancelFunc
	done      chan struct{}
}

func newQueue(broker Broker, link *link, warn func(string)) *Queue {
	ctx, cancel := context.WithCancel(context.Background())
	q := &Queue{broker: broker, warn: warn, backlog: make(chan []byte, backlogSize), cancel: cancel, done: make(chan struct{})}
	go q.deliver(ctx, link)
	return q
}

// sink returns a sink that sends a workload's rows to the queue.
func (q *Queue) sink(workload Workload, columns []column) sink {
	return func(r row) error {
		message, err := encode(workload, columns, r)
		if err != nil {
			return err
		}
		q.rows++
		select {
		case q.backlog <- message:
		default: // Close reports it
		}
		return nil
	}
}

func (q *Queue) deliver(ctx context.Context, link *link) {
	defer close(q.done)
	away := false
	for first := range q.backlog {
		batch := [][]byte{first}
		for len(batch) < batchSize && len(q.backlog) > 0 {
			batch = append(batch, <-q.backlog)
		}
		for {
			var err error
			if link, batch, err = q.send(ctx, link, batch); err == nil {
				break
			}
			if !away && ctx.Err() == nil {
				away = true
				q.warn(fmt.Sprintf("lost %v (%v): sampling goes on, and rows wait for its return", q.broker, err))
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryPause):
			}
		}
		if away {
			away = false
			q.warn(fmt.Sprintf("%v is back", q.broker))
		}
	}
	if link != nil {
		link.close()
	}
}

// send publishes a batch, over a new link if there is none. After a failure, it returns no link
// and what is left of the batch.
func (q *Queue) send(ctx context.Context, l *link, batch [][]byte) (_ *link, left [][]byte, err error) {
	if l == nil {
		if l, err = q.broker.connect(ctx); err != nil {
			return nil, batch, err
		}
	}
	confirmed, err := l.publish(ctx, batch)
	q.confirmed.Add(int64(confirmed))
	if err != nil {
		l.close()
		return nil, batch[confirmed:], err
	}
	return l, nil, nil
}

// Close delivers the rows that wait, for as long as the broker takes any. It warns of the rest.
func (q *Queue) Close() {
	defer q.cancel()
	close(q.backlog)
	for waiting := true; waiting; {
		before := q.confirmed.Load()
		select {
		case <-q.done:
			waiting = false
		case <-time.After(drainLimit):
			if q.confirmed.Load() == before {
				q.cancel()
			}
		}
	}
	if lost := q.rows - q.confirmed.Load(); lost > 0 {
		q.warn(fmt.Sprintf("%d of %d rows were not delivered to %v", lost, q.rows, q.broker))
	}
}
