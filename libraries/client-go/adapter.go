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
	client                            *coordination.CoordinationV1Client
	options                           map[string]string
	lease, renewDeadline, retryPeriod time.Duration
	leading                           context.Context // client-go cancels it when the lead is lost.
	stop                              func()
}

// duration reads an option in milliseconds, which may be "auto".
func (e *elector) duration(option string, auto time.Duration) time.Duration {
	if given, err := time.ParseDuration(e.options[option] + "ms"); err == nil {
		return given
	}
	return auto
}

func (e *elector) Campaign(ctx context.Context, key, owner string, _ time.Duration) (*Grant, error) {
	started := make(chan context.Context, 1)
	election, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  meta.ObjectMeta{Namespace: e.options["namespace"], Name: key},
			Client:     e.client,
			LockConfig: resourcelock.ResourceLockConfig{Identity: owner},
		},
		LeaseDuration:   e.lease,
		RenewDeadline:   e.renewDeadline,
		RetryPeriod:     e.retryPeriod,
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
		return &Grant{TTL: e.lease}, nil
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
		e := &elector{options: c.Options, stop: func() {}}
		e.lease = (e.duration("ttl-ms", 0) + time.Second - 1).Truncate(time.Second) // A Lease counts whole seconds.
		// The example has 60, 15 and 5 seconds.
		e.renewDeadline = e.duration("renew-deadline-ms", e.lease*15/60)
		e.retryPeriod = e.duration("retry-period-ms", e.lease*5/60)
		config := &rest.Config{
			Host:            "https://" + c.Endpoints[0],
			BearerToken:     c.Options["token"],
			TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.Options["ca"])},
		}
		if c.Options["request-timeout"] == "on" {
			config.Timeout = e.renewDeadline / 2
			if config.Timeout < time.Second {
				config.Timeout = time.Second
			}
		}
		var err error
		e.client, err = coordination.NewForConfig(config)
		return e, err
	})
}
