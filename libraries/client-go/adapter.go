// An elector on client-go's leaderelection and a Lease, wired as in client-go's examples/leader-election.
package main

import (
	"context"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

type elector struct {
	client  *coordination.CoordinationV1Client
	options map[string]string
	leading context.Context // client-go cancels it when the lead is lost.
	stop    func()
}

// duration reads an option in milliseconds, which may be "auto".
func (e *elector) duration(option string, auto time.Duration) time.Duration {
	if given, err := time.ParseDuration(e.options[option] + "ms"); err == nil {
		return given
	}
	return auto
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	ttl = (ttl + time.Second - 1).Truncate(time.Second) // A Lease counts whole seconds.
	started := make(chan context.Context, 1)
	election, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  meta.ObjectMeta{Namespace: e.options["namespace"], Name: key},
			Client:     e.client,
			LockConfig: resourcelock.ResourceLockConfig{Identity: owner},
		},
		// Kubernetes' own components use 15, 10 and 2 seconds.
		LeaseDuration:   ttl,
		RenewDeadline:   e.duration("renew-deadline-ms", ttl*10/15),
		RetryPeriod:     e.duration("retry-period-ms", ttl*2/15),
		ReleaseOnCancel: e.options["release-on-cancel"] == "on",
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { started <- leading },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return nil, err
	}
	running, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	e.stop = func() { cancel(); <-stopped }
	go func() { election.Run(running); close(stopped) }()
	select {
	case e.leading = <-started:
		return &Grant{TTL: ttl}, nil
	case <-ctx.Done():
		return nil, nil
	}
}

func (e *elector) Leads(key, owner string) (bool, error) { return e.leading.Err() == nil, nil }

func (e *elector) Resign(key, owner string) error {
	e.stop()
	return nil
}

func main() {
	Serve(func(c Context) (any, error) {
		client, err := coordination.NewForConfig(&rest.Config{
			Host:            "https://" + c.Endpoints[0],
			BearerToken:     c.Options["token"],
			TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.Options["ca"])},
		})
		return &elector{client: client, options: c.Options, stop: func() {}}, err
	})
}
