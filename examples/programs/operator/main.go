// A small operator, set up as kubebuilder sets one up, with controller-runtime's default timings.
// Only its leader may reconcile namespaces and sweep.
package main

import (
	"context"
	"flag"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func reconcileNamespace(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	ctrl.LoggerFrom(ctx).Info("reconciling")
	return ctrl.Result{RequeueAfter: 10 * time.Second}, nil
}

// sweep is a periodic job. The manager starts it on the leader only.
func sweep(ctx context.Context) error {
	for {
		ctrl.Log.Info("sweeping")
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}
}

func run(lease string) error {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		LeaderElection:          true,
		LeaderElectionID:        lease,
		LeaderElectionNamespace: "default",
	})
	if err != nil {
		return err
	}
	if err := ctrl.NewControllerManagedBy(mgr).For(&corev1.Namespace{}).Complete(reconcile.Func(reconcileNamespace)); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(sweep)); err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

func main() {
	lease := flag.String("lease", "operator", "the name of the Lease")
	flag.Parse()
	ctrl.SetLogger(zap.New(zap.UseDevMode(true)))
	if err := run(*lease); err != nil {
		ctrl.Log.Error(err, "problem running manager")
		os.Exit(1)
	}
}
