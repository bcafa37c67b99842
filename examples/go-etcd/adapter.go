// An elector on etcd's own concurrency.Mutex, whose Lock blocks. Its session renews the lease in the background.
package main

import (
	"context"
	"sync"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

type elector struct {
	client   *etcd.Client
	sessions sync.Map // by key
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	lease, err := e.client.Grant(ctx, int64((ttl+time.Second-1)/time.Second))
	if err != nil {
		return nil, err
	}
	session, err := concurrency.NewSession(e.client, concurrency.WithLease(lease.ID), concurrency.WithTTL(int(lease.TTL)))
	if err != nil {
		return nil, err
	}
	e.sessions.Store(key, session)
	mutex := concurrency.NewMutex(session, key)
	if err := mutex.Lock(ctx); err != nil {
		return nil, err
	}
	// etcd counts whole seconds and has a shortest lease, so the TTL may be longer than the one asked for.
	return &Grant{Token: mutex.Header().Revision, TTL: time.Duration(lease.TTL) * time.Second}, nil
}

func (e *elector) Leads(key, owner string) (bool, error) {
	session, _ := e.sessions.Load(key)
	select {
	case <-session.(*concurrency.Session).Done():
		return false, nil
	default:
		return true, nil
	}
}

// Resign revokes the session's lease, which frees the lock or leaves the queue.
func (e *elector) Resign(key, owner string) error {
	if session, found := e.sessions.LoadAndDelete(key); found {
		return session.(*concurrency.Session).Close()
	}
	return nil
}

func main() {
	Serve(func(c Context) (any, error) {
		client, err := etcd.New(etcd.Config{Endpoints: c.Endpoints})
		return &elector{client: client}, err
	})
}
