// An elector on controller-runtime's Manager. Each campaign is one life of an operator, which leads from when its
// runnable starts until that one's context ends or Start returns, upon which a real operator exits.
package main

import (
	"context"
	"log"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	logging "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

type elector struct {
	config           *rest.Config
	options          map[string]string
	leading, running context.Context
	stop             func()
}

func (e *elector) Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error) {
	lease := (ttl + time.Second - 1).Truncate(time.Second) // A Lease counts whole seconds.
	// The defaults are 15, 10 and 2 seconds.
	renewDeadline, retryPeriod := lease*10/15, lease*2/15
	operator, err := manager.New(rest.CopyConfig(e.config), manager.Options{
		LeaderElection:                true,
		LeaderElectionID:              key,
		LeaderElectionNamespace:       e.options["namespace"],
		LeaderElectionReleaseOnCancel: e.options["release-on-cancel"] == "on",
		LeaseDuration:                 &lease,
		RenewDeadline:                 &renewDeadline,
		RetryPeriod:                   &retryPeriod,
		Metrics:                       metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return nil, err
	}
	started := make(chan context.Context, 1)
	err = operator.Add(manager.RunnableFunc(func(leading context.Context) error {
		started <- leading
		<-leading.Done()
		return nil
	}))
	if err != nil {
		return nil, err
	}
	wanted, shutDown := context.WithCancel(context.Background())
	running, exit := context.WithCancel(context.Background())
	e.running, e.stop = running, func() { shutDown(); <-running.Done() }
	go func() {
		defer exit()
		log.Println("the manager has stopped:", operator.Start(wanted))
	}()
	select {
	case e.leading = <-started:
		return &Grant{TTL: lease}, nil
	case <-running.Done():
		return nil, nil
	case <-ctx.Done():
		return nil, nil
	}
}

func (e *elector) Leads(key, owner string) (bool, error) {
	return e.leading.Err() == nil && e.running.Err() == nil, nil
}

func (e *elector) Resign(key, owner string) error {
	e.stop()
	return nil
}

func main() {
	logging.SetLogger(klog.Background())
	Serve(func(c Context) (any, error) {
		config := &rest.Config{
			Host:            "https://" + c.Endpoints[0],
			BearerToken:     c.Options["token"],
			TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.Options["ca"])},
		}
		return &elector{config: config, options: c.Options, stop: func() {}}, nil
	})
}
