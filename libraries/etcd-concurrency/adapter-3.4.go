// etcd 3.4's client has other import paths. This is the least that shows its Mutex granting a lock to a dead session.
package main

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/etcd/clientv3"
	"go.etcd.io/etcd/clientv3/concurrency"
)

type elector struct {
	client  *clientv3.Client
	session *concurrency.Session
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (grant *Grant, err error) {
	if e.session, err = concurrency.NewSession(e.client, concurrency.WithTTL(int(ttl.Seconds()))); err != nil {
		return nil, err
	}
	return &Grant{}, concurrency.NewMutex(e.session, key).Lock(ctx)
}

func (e *elector) Resign(key, owner string) error {
	if e.session == nil {
		return nil
	}
	return e.session.Close()
}

func main() {
	Serve(func(c Context) (any, error) {
		if c.Options["recipe"] != "mutex" || c.Options["watch-session"] != "off" {
			return nil, errors.New("a client before 3.5 runs only with --set recipe=mutex --set watch-session=off")
		}
		client, err := clientv3.New(clientv3.Config{Endpoints: c.Endpoints, Username: c.Options["user"], Password: c.Options["password"]})
		return &elector{client: client}, err
	})
}
