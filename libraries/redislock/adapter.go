// An elector on bsm/redislock. The library renews nothing by itself, and its README shows a watchdog that does.
package main

import (
	"context"
	"errors"
	"log"
	"strconv"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"
)

type elector struct {
	locks *redislock.Client
	lock  *redislock.Lock
}

// Campaign does not wait, since by default Obtain makes one attempt.
func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (grant *Grant, err error) {
	if e.lock, err = e.locks.Obtain(ctx, key, ttl, nil); err == nil {
		return &Grant{}, nil
	}
	if errors.Is(err, redislock.ErrNotObtained) {
		return nil, nil
	}
	return nil, err
}

func (e *elector) Resign(key, owner string) error {
	if e.lock == nil {
		return nil
	}
	if err := e.lock.Release(context.Background()); !errors.Is(err, redislock.ErrLockNotHeld) {
		return err
	}
	return nil
}

// A renewingElector works until a refresh fails.
type renewingElector struct {
	*elector
	working context.Context
	stop    func()
}

func (e *renewingElector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	grant, err := e.elector.Campaign(ctx, key, owner, ttl)
	if grant != nil {
		e.working, e.stop = context.WithCancel(context.Background())
		go keepAlive(e.working, e.stop, e.lock, ttl)
	}
	return grant, err
}

func keepAlive(working context.Context, stop func(), lock *redislock.Lock, ttl time.Duration) {
	defer stop()
	ticker := time.NewTicker(ttl / 3)
	defer ticker.Stop()
	for working.Err() == nil {
		select {
		case <-working.Done():
		case <-ticker.C:
			if err := lock.Refresh(working, ttl, nil); err != nil {
				log.Println("a refresh failed:", err)
				return
			}
		}
	}
}

func (e *renewingElector) Leads(key, owner string) (bool, error) { return e.working.Err() == nil, nil }

func (e *renewingElector) Resign(key, owner string) error {
	e.stop()
	return e.elector.Resign(key, owner)
}

// scaled returns the options of a client with go-redis's default timeouts, in proportion to the TTL.
func scaled(c Context, endpoint string) *redis.Options {
	ttl, _ := strconv.ParseFloat(c.Options["ttl-ms"], 64)
	base, err := strconv.ParseFloat(c.Options["base-ttl-ms"], 64)
	if err != nil {
		base = ttl
	}
	scale := func(usual time.Duration) time.Duration { return time.Duration(float64(usual) * ttl / base) }
	unused := redis.NewClient(&redis.Options{Addr: endpoint})
	defer unused.Close()
	usual := unused.Options()
	return &redis.Options{
		Addr:            endpoint,
		Username:        c.Options["user"],
		Password:        c.Options["password"],
		DialTimeout:     scale(usual.DialTimeout),
		ReadTimeout:     scale(usual.ReadTimeout),
		MinRetryBackoff: scale(usual.MinRetryBackoff),
		MaxRetryBackoff: scale(usual.MaxRetryBackoff),
	}
}

func connect(c Context) *redis.Client {
	options := scaled(c, c.Endpoints[0])
	if len(c.Endpoints) == 1 {
		return redis.NewClient(options)
	}
	return redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName:      "fencepost",
		SentinelAddrs:   c.Endpoints,
		DialTimeout:     options.DialTimeout,
		ReadTimeout:     options.ReadTimeout,
		MinRetryBackoff: options.MinRetryBackoff,
		MaxRetryBackoff: options.MaxRetryBackoff,
	})
}

func main() {
	Serve(func(c Context) (any, error) {
		e := &elector{locks: redislock.New(connect(c))}
		if c.Options["renewal"] == "off" {
			return e, nil
		}
		return &renewingElector{elector: e, stop: func() {}}, nil
	})
}
