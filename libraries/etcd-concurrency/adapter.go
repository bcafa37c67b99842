// An elector on etcd's concurrency.Mutex or concurrency.Election. Its session renews the lease in the background.
package main

import (
	"context"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

type elector struct {
	client   *etcd.Client
	election bool
	fencing  bool
	session  *concurrency.Session
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	e.session = nil
	// etcd counts whole seconds and has a shortest lease, so the TTL may be longer than the one asked for.
	lease, err := e.client.Grant(ctx, int64((ttl+time.Second-1)/time.Second))
	if err != nil {
		return nil, err
	}
	ttl = time.Duration(lease.TTL) * time.Second
	e.session, err = concurrency.NewSession(e.client, concurrency.WithLease(lease.ID), concurrency.WithTTL(int(lease.TTL)))
	if err != nil {
		return nil, err
	}
	if e.election {
		election := concurrency.NewElection(e.session, key)
		if err := election.Campaign(ctx, owner); err != nil {
			return nil, err
		}
		return e.grant(election.Rev(), ttl), nil
	}
	mutex := concurrency.NewMutex(e.session, key)
	if err := mutex.Lock(ctx); err != nil {
		return nil, err
	}
	return e.grant(mutex.Header().Revision, ttl), nil
}

func (e *elector) grant(revision int64, ttl time.Duration) *Grant {
	if e.fencing {
		return &Grant{Token: revision, TTL: ttl}
	}
	return &Grant{TTL: ttl}
}

// Resign revokes the session's lease, which frees the lock or leaves the queue.
func (e *elector) Resign(key, owner string) error {
	if e.session == nil {
		return nil
	}
	return e.session.Close()
}

// A watchingElector stops leading when its session ends.
type watchingElector struct{ *elector }

func (e watchingElector) Leads(key, owner string) (bool, error) {
	select {
	case <-e.session.Done():
		return false, nil
	default:
		return true, nil
	}
}

func main() {
	Serve(func(c Context) (any, error) {
		client, err := etcd.New(etcd.Config{Endpoints: c.Endpoints, Username: c.Options["user"], Password: c.Options["password"]})
		e := &elector{client: client, election: c.Options["recipe"] == "election", fencing: c.Options["fencing"] == "on"}
		if c.Options["watch-session"] == "off" {
			return e, err
		}
		return watchingElector{e}, err
	})
}
