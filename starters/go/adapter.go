// A starter elector. It locks a file, so it runs with no server.
//
// Replace the three methods with calls to your lock library, and connect that to c.Endpoints[0], a "host:port".
// With --endpoint, log in with c.Options["user"] and c.Options["password"].
// Then run it with --backend redis, etcd or whichever store the library uses.
package main

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

type elector struct {
	files sync.Map // by key
}

// Campaign blocks until this client leads, or until ctx is cancelled. The Grant may carry a fencing token.
func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	file, err := os.Create(filepath.Join(os.TempDir(), url.PathEscape(key)+".lock"))
	if err != nil {
		return nil, err
	}
	e.files.Store(key, file)
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			return &Grant{}, nil
		}
	}
	return nil, ctx.Err()
}

// Leads says what your application would believe now. Delete this method if it never checks.
func (e *elector) Leads(key, owner string) (bool, error) {
	_, held := e.files.Load(key)
	return held, nil
}

// Resign is called after every campaign, however that ended.
func (e *elector) Resign(key, owner string) error {
	if file, found := e.files.LoadAndDelete(key); found {
		return file.(*os.File).Close()
	}
	return nil
}

func main() {
	Serve(func(c Context) (any, error) { return &elector{}, nil })
}
