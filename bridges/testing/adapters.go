// The Go counterparts of MapStore.java and ThreadLock.java. The option "style" chooses an elector.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"syscall"
	"time"
)

type mapStore struct {
	act    string
	values map[string]*string
	notify func(key string, value *string)
}

func (s *mapStore) Get(key string) (*string, error) {
	fmt.Println("a logger on standard output")
	switch s.act {
	case "refuse":
		return nil, fmt.Errorf("read-only: %w", ErrNotApplied)
	case "fail":
		return nil, errors.New("timed out")
	case "background":
		go panic("renewal failed")
	}
	return s.values[key], nil
}

func (s *mapStore) set(key string, value *string) {
	s.values[key] = value
	s.notify(key, value)
}

func (s *mapStore) Put(key, value string) error {
	s.set(key, &value)
	return nil
}

func (s *mapStore) PutIfAbsent(key, value string) (bool, error) { return s.TryAcquire(key, nil, value) }

func (s *mapStore) TryAcquire(key string, expected *string, next string) (bool, error) {
	if found := s.values[key]; found != expected && (found == nil || expected == nil || *found != *expected) {
		return false, nil
	}
	return true, s.Put(key, next)
}

func (s *mapStore) Delete(key string) (bool, error) {
	existed := s.values[key] != nil
	s.set(key, nil)
	return existed, nil
}

func (s *mapStore) GetWithPrefix(prefix string) (found map[string]string, _ error) {
	for key, value := range s.values {
		if value != nil && strings.HasPrefix(key, prefix) {
			found = map[string]string{key: *value}
		}
	}
	return found, nil
}

func (s *mapStore) Watch(ctx context.Context, prefix string, listener func(string, *string)) error {
	s.notify = func(key string, value *string) {
		if ctx.Err() == nil && strings.HasPrefix(key, prefix) {
			listener(key, value)
		}
	}
	return nil
}

func (s *mapStore) Acquire(key, owner string, ttl time.Duration) (*Grant, error) {
	if created, _ := s.PutIfAbsent(key, owner+ttl.String()); !created {
		return nil, nil
	}
	return &Grant{Token: math.MaxInt64 - 1000}, nil
}

func (s *mapStore) Heartbeat(key, owner string, ttl time.Duration) (bool, error) {
	return *s.values[key] == owner+ttl.String(), nil
}

type threadLock struct{ threads sync.Map }

func (l *threadLock) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	if key == "busy" {
		<-ctx.Done()
		return nil, fmt.Errorf("waiting: %w", ctx.Err())
	}
	thread := syscall.Gettid()
	l.threads.Store(key, func() bool { return ctx.Err() == nil && syscall.Gettid() == thread })
	return &Grant{Token: uint64(math.MaxInt64), TTL: 2 * ttl}, nil
}

func (l *threadLock) Leads(key, owner string) (bool, error) {
	held, _ := l.threads.Load(key)
	return held != nil && held.(func() bool)(), nil
}

func (l *threadLock) Resign(key, owner string) error {
	if held, _ := l.Leads(key, owner); !held && key != "busy" {
		return errors.New("not held by this thread")
	}
	return nil
}

// readWrite's token is the modes that this thread holds, as digits: 1 for a read and 2 for a write.
type readWrite map[int]string

var digits = map[string]string{"read": "1", "write": "2"}

func (l readWrite) Campaign(ctx context.Context, key, owner string, ttl time.Duration, mode string) (*Grant, error) {
	if ttl == time.Millisecond {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	l[syscall.Gettid()] += digits[mode]
	return &Grant{Token: l[syscall.Gettid()]}, nil
}

func (l readWrite) Resign(key, owner, mode string) error {
	l[syscall.Gettid()] = strings.Replace(l[syscall.Gettid()], digits[mode], "", 1)
	return nil
}

type mistyped struct{}

func (mistyped) Leads(key, owner string) bool { return true }

func main() {
	Serve(func(c Context) (any, error) {
		switch c.Options["style"] {
		case "context":
			return &threadLock{}, nil
		case "read-write":
			return readWrite{}, nil
		case "mistyped":
			return mistyped{}, nil
		case "by-value":
			return mapStore{}, nil
		}
		return &mapStore{c.Options["act"], map[string]*string{}, func(string, *string) {}}, nil
	})
}
