// An elector on Consul's api.Lock, which makes a session and renews it in the background.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/consul/api"
)

type elector struct {
	client  *api.Client
	fencing bool
	lock    *api.Lock
	lost    <-chan struct{}
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (grant *Grant, err error) {
	// By default these three times are all 15 seconds, so they are kept equal.
	options := &api.LockOptions{Key: key, Value: []byte(owner), SessionTTL: ttl.String(), LockDelay: ttl, LockWaitTime: ttl}
	if e.lock, err = e.client.LockOpts(options); err != nil {
		return nil, err
	}
	if e.lost, err = e.lock.Lock(ctx.Done()); e.lost == nil {
		return nil, err
	}
	// Consul keeps a session for twice its TTL, and then keeps its lock back for the LockDelay.
	grant = &Grant{TTL: 3 * ttl}
	if !e.fencing {
		return grant, nil
	}
	pair, _, err := e.client.KV().Get(key, &api.QueryOptions{RequireConsistent: true})
	if err != nil {
		return nil, err
	}
	// A successor's index must not be taken for ours.
	if pair == nil || string(pair.Value) != owner {
		return nil, errors.New("the lock passed on before its LockIndex was read")
	}
	grant.Token = pair.LockIndex
	return grant, nil
}

func (e *elector) Leads(key, owner string) (bool, error) {
	select {
	case <-e.lost:
		return false, nil
	default:
		return true, nil
	}
}

func (e *elector) Resign(key, owner string) error {
	if err := e.lock.Unlock(); !errors.Is(err, api.ErrLockNotHeld) {
		return err
	}
	return nil
}

func main() {
	Serve(func(c Context) (any, error) {
		client, err := api.NewClient(&api.Config{Address: c.Endpoints[0], Token: c.Options["password"]})
		return &elector{client: client, fencing: c.Options["fencing"] == "on"}, err
	})
}
