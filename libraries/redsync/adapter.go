// An elector on redsync's Mutex, over independent Redis servers. redsync renews nothing by itself, so the holder calls
// Extend as it works, and trusts the lock until the time that Until gives.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	client "github.com/redis/go-redis/v9"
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

func (e *elector) Leads(key, owner string) (bool, error) {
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

func main() {
	Serve(func(c Context) (any, error) {
		var pools []redis.Pool
		for _, endpoint := range c.Endpoints {
			server := &client.Options{Addr: endpoint, Username: c.Options["user"], Password: c.Options["password"]}
			pools = append(pools, goredis.NewPool(client.NewClient(server)))
		}
		return &elector{locks: redsync.New(pools...)}, nil
	})
}
