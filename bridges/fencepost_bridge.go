// This file serves a Go store or elector to `fencepost run --adapter-command`. Copy it into your adapter's package.
// It needs only Go 1.20.
//
//	func main() {
//		Serve(func(c Context) (any, error) { return newMyLock(c.Endpoints[0]) })
//	}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Contract lists the methods that Fencepost can call. An adapter has any of them, with exactly these signatures, and
// they are called from several goroutines. A nil *string is an absent key. See Fencepost's docs/adapters.md.
type Contract interface {
	Get(key string) (*string, error)
	Put(key, value string) error
	PutIfAbsent(key, value string) (bool, error)
	TryAcquire(key string, expected *string, next string) (bool, error)
	Delete(key string) (bool, error)
	GetWithPrefix(prefix string) (map[string]string, error)
	// Watch returns once it is listening, and reports changes until ctx is cancelled.
	Watch(ctx context.Context, prefix string, listener func(key string, value *string)) error

	// Acquire returns nil if someone holds the key.
	Acquire(key, owner string, ttl time.Duration) (*Grant, error)
	Heartbeat(key, owner string, ttl time.Duration) (bool, error)
	Release(key, owner string) error

	// Campaign blocks until this client leads. If ctx is cancelled first, it returns nil or ctx.Err().
	// Once Campaign has returned, ctx is no longer cancelled.
	Campaign(ctx context.Context, key, owner string, ttl time.Duration) (*Grant, error)
	Leads(key, owner string) (bool, error)
	Resign(key, owner string) error

	Close() error
}

// ReadWriteContract lists the other signatures that an adapter may have, for a read-write lock. The mode is "read" or
// "write".
type ReadWriteContract interface {
	Campaign(ctx context.Context, key, owner string, ttl time.Duration, mode string) (*Grant, error)
	Resign(key, owner, mode string) error
}

// Context is what an adapter is told when it is made.
type Context struct {
	Endpoints []string          // "host:port" of every node, this client's own first. Empty without --backend.
	Routes    map[string]string // The "host:port" to dial for each address by which the servers know each other.
	Options   map[string]string // The --set pairs.
}

// Grant is the answer of an Acquire or a Campaign that succeeded. Both fields are optional.
type Grant struct {
	Token any           // The fencing token: an integer, or a string "epoch:counter".
	TTL   time.Duration // The TTL that the store really granted to a campaign.
}

// ErrNotApplied, or an error that wraps it, says that an operation did not take effect and never will. Any other error
// leaves the outcome unknown.
var ErrNotApplied = errors.New("not applied")

// Serve makes the adapter with factory, answers Fencepost's calls until its input ends, and then exits.
func Serve(factory func(Context) (any, error)) {
	b := &bridge{factory: factory, replies: os.Stdout, terms: map[string]*bridgeTerm{}}
	// A logger could otherwise write into the middle of a reply.
	os.Stdout = os.Stderr
	for calls := json.NewDecoder(os.Stdin); ; {
		var call bridgeCall
		if err := calls.Decode(&call); err == io.EOF {
			os.Exit(0)
		} else if err != nil {
			panic(err)
		}
		b.dispatch(call)
	}
}

const bridgeVersion = 1

type bridgeCall struct {
	Fencepost int
	ID        int64
	Method    string
	Args      []json.RawMessage
}

// arg decodes one argument. Fencepost writes them, so a bad one is a bug.
func (call bridgeCall) arg(at int, into any) {
	if err := json.Unmarshal(call.Args[at], into); err != nil {
		panic(err)
	}
}

// bridgeHold is the optional last argument of a campaign or a resign.
type bridgeHold struct {
	Mode    string
	Reentry bool
}

func (call bridgeCall) hold(at int) bridgeHold {
	hold := bridgeHold{Mode: "write"}
	if at < len(call.Args) {
		call.arg(at, &hold)
	}
	return hold
}

type bridge struct {
	factory func(Context) (any, error)
	replies io.Writer
	methods map[string]reflect.Value
	// What cancels each watch and each open campaign, by the id of its call.
	cancels sync.Map
	// The latest term on each key. Only the reading goroutine uses it.
	terms map[string]*bridgeTerm
}

// A bridgeTerm is the thread that runs a campaign and then its Leads, re-entries and resigns. Some locks belong to a thread.
type bridgeTerm struct {
	owner       string
	campaigning atomic.Bool
	resignsDue  int
	tasks       chan func()
}

func (term *bridgeTerm) work() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for task := range term.tasks {
		task()
	}
}

// dispatch chooses the goroutine for a call. After start it never blocks, so that a blocked call holds up no other.
func (b *bridge) dispatch(call bridgeCall) {
	if call.Fencepost != bridgeVersion {
		b.reply(call, nil, fmt.Errorf("this bridge speaks only version %d", bridgeVersion))
		return
	}
	switch call.Method {
	case "start":
		result, err := b.start(call)
		b.reply(call, result, err)
	case "cancel", "unwatch":
		var id int64
		call.arg(0, &id)
		if cancel, open := b.cancels.LoadAndDelete(id); open {
			cancel.(context.CancelFunc)()
		}
		b.reply(call, nil, nil)
	case "watch":
		go b.answer(b.cancellable(call), call)
	case "campaign":
		b.beginCampaign(call)
	case "leads", "resign":
		if !b.passToTerm(call) {
			go b.answer(context.Background(), call)
		}
	default:
		go b.answer(context.Background(), call)
	}
}

func (b *bridge) start(call bridgeCall) (any, error) {
	var given Context
	call.arg(0, &given)
	adapter, err := b.factory(given)
	if err != nil {
		return nil, err
	}
	if adapter == nil {
		return nil, errors.New("the factory returned no adapter")
	}
	b.methods = map[string]reflect.Value{}
	names, features := []string{}, []string{"reentry"}
	contract := reflect.TypeOf((*Contract)(nil)).Elem()
	for i := 0; i < contract.NumMethod(); i++ {
		wanted := contract.Method(i)
		method := reflect.ValueOf(adapter).MethodByName(wanted.Name)
		// Skipping a method that was meant to be there would change the verdict.
		if _, onPointer := reflect.PointerTo(reflect.TypeOf(adapter)).MethodByName(wanted.Name); !method.IsValid() {
			if onPointer {
				return nil, fmt.Errorf("%s has a pointer receiver, so the factory must return a *%T", wanted.Name, adapter)
			}
			continue
		}
		withMode, _ := reflect.TypeOf((*ReadWriteContract)(nil)).Elem().MethodByName(wanted.Name)
		if method.Type() == withMode.Type && wanted.Name == "Campaign" {
			features = append(features, "modes")
		}
		if method.Type() != wanted.Type && method.Type() != withMode.Type {
			return nil, fmt.Errorf("%s must be a %s, but is a %s", wanted.Name, wanted.Type, method.Type())
		}
		name := strings.ToLower(wanted.Name[:1]) + wanted.Name[1:]
		b.methods[name] = method
		names = append(names, name)
	}
	return map[string]any{"methods": names, "features": features}, nil
}

func (b *bridge) cancellable(call bridgeCall) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	b.cancels.Store(call.ID, cancel)
	return ctx
}

func (b *bridge) beginCampaign(campaign bridgeCall) {
	key, owner, term := b.termOf(campaign)
	if term == nil || !campaign.hold(3).Reentry {
		if previous := b.terms[key]; previous != nil {
			close(previous.tasks)
		}
		term = &bridgeTerm{owner: owner, tasks: make(chan func(), 64)}
		b.terms[key] = term
		go term.work()
	}
	term.campaigning.Store(true)
	term.resignsDue++
	ctx := b.cancellable(campaign)
	term.tasks <- func() {
		result, err := b.invoke(ctx, campaign)
		b.cancels.Delete(campaign.ID)
		term.campaigning.Store(false)
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			result, err = nil, nil
		}
		b.reply(campaign, result, err)
	}
}

// termOf returns no term if the call's is over, or cannot take the call now.
func (b *bridge) termOf(call bridgeCall) (key, owner string, term *bridgeTerm) {
	call.arg(0, &key)
	call.arg(1, &owner)
	term = b.terms[key]
	if term == nil || term.owner != owner || term.campaigning.Load() || len(term.tasks) == cap(term.tasks) {
		return key, owner, nil
	}
	return key, owner, term
}

// passToTerm queues a call for its term's thread, and returns whether it could.
func (b *bridge) passToTerm(call bridgeCall) bool {
	key, _, term := b.termOf(call)
	if term == nil {
		return false
	}
	term.tasks <- func() { b.answer(context.Background(), call) }
	if call.Method == "resign" {
		term.resignsDue--
	}
	if term.resignsDue == 0 {
		close(term.tasks)
		delete(b.terms, key)
	}
	return true
}

func (b *bridge) answer(ctx context.Context, call bridgeCall) {
	result, err := b.invoke(ctx, call)
	b.reply(call, result, err)
}

func (b *bridge) invoke(ctx context.Context, call bridgeCall) (any, error) {
	method := b.methods[call.Method]
	var args []reflect.Value
	for i, next := 0, 0; i < method.Type().NumIn(); i++ {
		arg := reflect.New(method.Type().In(i))
		switch into := arg.Interface().(type) {
		case *context.Context:
			*into = ctx
		case *func(string, *string):
			*into = func(key string, value *string) { b.send(map[string]any{"watch": call.ID, "key": key, "value": value}) }
		case *time.Duration:
			call.arg(next, into)
			*into *= time.Millisecond
			next++
		case *string:
			if call.Method == "campaign" && next == 3 || call.Method == "resign" && next == 2 {
				*into = call.hold(next).Mode
			} else {
				call.arg(next, into)
			}
			next++
		default:
			call.arg(next, into)
			next++
		}
		args = append(args, arg.Elem())
	}
	results := method.Call(args)
	if err, failed := results[len(results)-1].Interface().(error); failed {
		return nil, err
	}
	switch result := results[0].Interface().(type) {
	case *Grant:
		return result.fields(), nil
	case map[string]string:
		if result == nil {
			return map[string]string{}, nil
		}
	}
	return results[0].Interface(), nil
}

func (grant *Grant) fields() map[string]any {
	if grant == nil {
		return nil
	}
	fields := map[string]any{}
	if grant.Token != nil {
		fields["token"] = grant.Token
	}
	// A large token is sent as text, since a reader of JSON rounds numbers from 2^53 up.
	token := reflect.ValueOf(grant.Token)
	if token.CanInt() && (token.Int() >= 1<<53 || token.Int() <= -1<<53) || token.CanUint() && token.Uint() >= 1<<53 {
		fields["token"] = fmt.Sprintf("%d", grant.Token)
	}
	if grant.TTL != 0 {
		fields["ttlMs"] = grant.TTL.Milliseconds()
	}
	return fields
}

func (b *bridge) reply(call bridgeCall, result any, err error) {
	if err != nil {
		b.send(map[string]any{"id": call.ID, "error": err.Error(), "notApplied": errors.Is(err, ErrNotApplied)})
	} else {
		b.send(map[string]any{"id": call.ID, "result": result})
	}
}

func (b *bridge) send(message map[string]any) {
	message["fencepost"] = bridgeVersion
	line, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	// One write, which begins a line even if a logger that holds the old os.Stdout has left one open.
	fmt.Fprintf(b.replies, "\n%s\n", line)
}
