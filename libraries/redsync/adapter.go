// An elector on redsync's Mutex, over independent Redis servers. redsync renews nothing by itself, and gives no
// signal of loss.
package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/go-redsync/redsync/v4"
	pools "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

type elector struct {
	locks *redsync.Redsync
	mutex *redsync.Mutex
	ttl   time.Duration
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	e.mutex, e.ttl = e.locks.NewMutex(key, redsync.WithExpiry(ttl)), ttl
	err := e.mutex.LockContext(ctx)
	if taken := new(redsync.ErrTaken); errors.Is(err, redsync.ErrFailed) || errors.As(err, &taken) {
		return nil, nil
	}
	return &Grant{}, err
}

// A renewingElector calls Extend as it works, and trusts the lock until the time that Until gives.
type renewingElector struct{ *elector }

func (e renewingElector) Leads(key, owner string) (bool, error) {
	if left := time.Until(e.mutex.Until()); left <= 0 || left > e.ttl*2/3 {
		return left > 0, nil
	}
	// An error that comes with true is about a minority of the servers.
	extended, _ := e.mutex.Extend()
	return extended, nil
}

func (e *elector) Resign(key, owner string) error {
	if e.mutex.Value() == "" {
		return nil
	}
	_, err := e.mutex.Unlock()
	return err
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

func main() {
	Serve(func(c Context) (any, error) {
		var servers []pools.Pool
		for _, endpoint := range c.Endpoints {
			servers = append(servers, goredis.NewPool(redis.NewClient(scaled(c, endpoint))))
		}
		e := &elector{locks: redsync.New(servers...)}
		if c.Options["renewal"] == "on" {
			return renewingElector{e}, nil
		}
		return e, nil
	})
}
