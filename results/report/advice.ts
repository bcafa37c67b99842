import type { Violation } from '../../checker/judgement.ts';

export interface Advice {
  /** What the guarantee says, to someone who has never heard of it. */
  promise: string;
  /** What the violation would mean in production. */
  meaning: string;
  cause: string;
  remedy: string;
}

const failover =
  'A failover promoted a replica that had not seen the latest writes, or a cut-off server kept answering.';
const quorum = 'Keep this data in a store that commits through a quorum before it answers.';
const raced = 'The check and the write are separate steps, and another client got in between.';

/** Keyed by guarantee, or by `guarantee/anomaly`. An anomaly's entry takes what it lacks from its guarantee's. */
const table: Record<string, Partial<Advice>> = {
  linearizable: {
    promise: 'The store behaves as one copy of the data, changed by one call at a time.',
    meaning: 'Clients can act on a value that is no longer true, so a CAS on this store cannot decide who owns what.',
    cause: `${failover} A client that sends a request twice can do the same.`,
    remedy: `Read from the leader or a quorum, and turn off the client's retries. ${quorum}`,
  },
  'linearizable/stale-read': {
    meaning: 'A node can read an old owner or an old value after the new one was confirmed, and act on it.',
    cause: 'The read came from a cache, a lagging replica or a cut-off server, or a failover lost the newer write.',
    remedy:
      'Use consistent reads wherever a decision rests on them. If the write itself was lost, commit through a quorum.',
  },
  'linearizable/lost-write': {
    meaning: 'A confirmed change of owner is undone, and a CAS on the old value lets a second owner in.',
    cause: failover,
    remedy: quorum,
  },
  'linearizable/two-cas-winners': {
    meaning: 'Two nodes each win the same election.',
    cause: `${failover} Without a fault, the comparison and the write are not one step.`,
    remedy: `Use the store's own atomic CAS. ${quorum}`,
  },
  'linearizable/false-mismatch': {
    meaning: 'A node is told that it lost an election that it should have won, or did win.',
    cause: 'The CAS was compared with an old copy of the data, or was sent twice and refused the second time.',
  },
  'linearizable/failed-write-read': {
    meaning: 'A node that was told that it failed can be the owner without knowing it.',
    cause: 'The client reports an unknown outcome, such as a timeout, as a failure, or it sent the request twice.',
    remedy: "Report a failure only where the request certainly had no effect, and turn off the client's retries.",
  },
  'linearizable/unwritten-value': {
    meaning: 'A node acts on a value that no client wrote.',
    cause: 'The key did not start empty, something outside the history wrote to it, or the value was damaged.',
    remedy: 'Give the starting value with --initial, and check that every writer is in the history.',
  },
  'linearizable/future-read': {
    meaning: 'As recorded, a node saw a value before anyone had sent it.',
    cause: 'Most likely the history is out of order: a call was logged after its request left, or clocks differ.',
    remedy: 'Record each call before it is sent, and order all events by one clock.',
  },
  'linearizable/two-holders': {
    meaning: 'Two nodes hold one lock.',
    cause: `${failover} A lock that expires does the same.`,
    remedy: `Judge a lock that expires with --model ownership. ${quorum}`,
  },
  'exclusive-grants': {
    promise: 'Two owners never hold one key at once.',
    meaning:
      'Two nodes work on one thing, each sure that it is alone: jobs run twice, and writes overwrite each other.',
    cause: `${failover} Without a fault, suspect the lease logic.`,
    remedy: `${quorum} Otherwise treat the lease as a hint, and make the work safe to do twice.`,
  },
  'exclusive-grants/revived-lease': {
    cause: 'A heartbeat renewed the lease without checking that it was still alive, or it reached a cut-off server.',
    remedy: 'Make a heartbeat compare the owner and extend the lease in one atomic step, on a quorum.',
  },
  'rising-tokens': {
    promise: 'Each new owner gets a higher token than any before it.',
    meaning: 'Fencing fails: whatever checks the tokens can accept a former owner, or refuse the true one.',
    cause: 'The counter behind the tokens was lost in a failover, went away with its key, or is not raised atomically.',
    remedy: "Take tokens from a counter that a quorum commits and that outlives the lease, such as etcd's revision.",
  },
  'fenced-effects': {
    promise: 'The work of a former owner is refused.',
    meaning: "A former owner's late work lands on top of its successor's.",
    cause: 'Whatever the lease protects does not compare tokens, or not in the same step as the write.',
    remedy: 'Keep the highest accepted token beside the data, and refuse a lower one in the same transaction.',
  },
  'fenced-effects/unfenced-act': {
    cause: 'An owner stalled, or was never told that it had lost the lease, and its work carried no token.',
    remedy: 'Give each grant a rising token, and have the protected resource refuse old ones. No TTL is long enough.',
  },
  recovers: {
    promise: 'Work goes on again, under an owner, soon after the last fault heals.',
    meaning: 'After an outage nobody can become the owner, so the work stays stopped until someone steps in.',
    cause:
      'Clients kept dead connections or an old leader, no failover happened, or a lease was left without an expiry.',
    remedy: "Read the servers' logs in the run's folder. Check that clients reconnect, and that every lease has a TTL.",
  },
  'fresh-reads': {
    promise: 'A read sees every change that was confirmed before it began.',
    meaning: 'A node can read a former owner just after a handover, and act on it.',
    cause: 'Reads come from a cache or a replica that is filled in the background.',
    remedy: "Use the store's consistent reads, or let a CAS confirm what a read saw before acting on it.",
  },
  'conditional-writes': {
    promise: 'A CAS succeeds exactly when the key has the expected value.',
    meaning: 'A node can overwrite an owner that it never saw, or be wrong about whether it won.',
    cause: 'The server or the client ignores the expected value, or misreports the result.',
    remedy:
      'Check that the comparison reaches the server and that this version honours it. Elect no owner with it until then.',
  },
  'delete-result': {
    promise: 'A delete says whether the key existed.',
    meaning: 'Several nodes can each believe that they were the one to remove a key.',
    cause: 'The store answers a delete with success, whether or not there was anything to remove.',
    remedy: "Decide nothing by a delete's answer: claim the key with a CAS first.",
  },
  'cas-after-delete': {
    promise: 'A CAS that expects a value fails on a deleted key.',
    meaning: 'A former owner can bring back a key that was deleted, and own it again.',
    cause: 'The store inserts an absent key without looking at the expected value.',
    remedy: 'Write a tombstone value instead of deleting, so that a CAS always has something to compare.',
  },
  'one-creator': {
    promise: 'Of the clients that race to create a key, exactly one is told that it won.',
    meaning: 'Nodes that start together can each become the first owner.',
    cause: raced,
    remedy: 'Use an atomic create. Without one, create the key beforehand and elect by a CAS on its value.',
  },
  'one-cas-winner': {
    promise: 'Of the clients that race to replace one value, exactly one is told that it won.',
    meaning: 'Two nodes can take over from the same owner.',
    cause: raced,
    remedy: "Use the store's own transaction or script, so that the comparison and the write are one step.",
  },
  'empty-values': {
    promise: 'An empty value is told apart from an absent key.',
    meaning: 'A key that holds the empty string looks free, or a free key looks taken.',
    cause: 'The store or the client turns one into the other.',
    remedy: 'Wrap values, for example in JSON, so that none is empty.',
  },
  'prefix-scans': {
    promise: 'A scan returns just the keys under its prefix, whoever wrote them.',
    meaning: 'Nodes disagree about who the members are, and so share out the work differently.',
    cause: "The scan reads the client's own cache, stops after one page, or takes the prefix for a pattern.",
    remedy: 'Scan on the server, through every page, and escape the prefix.',
  },
  'distinct-keys': {
    promise: 'Keys that differ only in punctuation stay apart.',
    meaning: 'Two things share one key, so the owner of one can evict the owner of the other.',
    cause: 'Characters that the store forbids are all replaced by the same one.',
    remedy: 'Encode keys reversibly, as percent-encoding does.',
  },
  unicode: {
    promise: 'Text beyond ASCII comes back as it was written.',
    meaning: 'An owner whose name is not ASCII fails to recognise its own entry.',
    cause: 'The text is converted or normalised on its way.',
    remedy: 'Use UTF-8 at every step, or encode keys and values as ASCII.',
  },
  'large-values': {
    promise: 'A large value comes back whole.',
    meaning: 'A large assignment is accepted, and read back damaged.',
    cause: 'A size limit cuts the value instead of refusing it.',
    remedy: "Refuse values past the store's limit in the client.",
  },
  'ordered-changes': {
    promise: 'A watch is told of the changes to a key in their order.',
    meaning: 'A node that follows a watch can go back to a former owner.',
    cause: 'The watch replayed old changes after reconnecting, or fetches each value apart from its notice.',
    remedy: 'Carry a revision with each change, and drop any that is not above the last.',
  },
  'no-invented-changes': {
    promise: 'A watch is told only of changes that happened.',
    meaning: 'A node reacts to a handover that never took place.',
    cause: 'The client reports a failed read as a delete, matches the prefix loosely, or saw an uncommitted write.',
    remedy: 'Take a notice as a hint, and confirm it with a consistent read.',
  },
  'last-change-arrives': {
    promise: 'Once the faults have healed, a watch catches up with the last change.',
    meaning: 'A node keeps an old owner in mind until the key happens to change again.',
    cause: 'The watch died with its connection, or resumed without the changes that it had missed.',
    remedy: 'Resume from the last revision, or read the whole prefix again after each reconnection.',
  },
  'no-needless-eviction': {
    promise: 'A healthy owner keeps its share of the partitions.',
    meaning: 'Partitions move back and forth for no reason, and each move stalls or repeats deliveries.',
    cause: 'Heartbeats are not written, or not often enough, so live instances look dead.',
    remedy: 'Schedule the heartbeat at start-up, at a third of the TTL or faster.',
  },
  'quiet-when-cut-off': {
    promise: 'An instance stops working within one TTL of its last acknowledged heartbeat.',
    meaning: 'An instance that is cut off or wakes from a pause works on partitions that others have taken over.',
    cause: 'The lease is a flag that never runs out, or a failed heartbeat counts as a good one.',
    remedy:
      'Keep a deadline, counted from the sending of the last acknowledged heartbeat, and look at it before each unit of work.',
  },
  'sticky-delivery': {
    promise: "Only a partition's owner delivers its messages, and one key always reaches the same subscriber.",
    meaning: 'Messages with one key arrive out of order, or twice.',
    cause: 'An instance goes on delivering after it lost the partition, or forwards, or hashes keys in its own way.',
    remedy: 'Refuse messages for a partition as soon as it is released or lost, and let the sender find the owner.',
  },
  'recovers/stranded-partition': {
    meaning: 'A partition stays with the wrong instance or with none, until someone steps in.',
    cause: 'The former owner never released it, its release was refused, or no token can outbid the one on record.',
    remedy:
      'Release what leaves the share, with a tombstone that the store accepts, and take over from a dead owner whatever its token.',
  },
  'recovers/owner-fenced': {
    meaning: 'The rightful owner holds the record, and all its work is refused.',
    cause: 'It took the partition over with a lower token than the one before.',
    remedy: 'Make each token higher than the record that it replaces, and keep the token in the tombstone.',
  },
  'recovers/no-common-view': {
    meaning: 'Work that depends on the view stays stopped.',
    cause: 'A sync waits for a token or a backlog that will never show, or nobody started it again after a cancel.',
    remedy: 'Start a sync for every new view, and again after each cancel.',
  },
  'recovers/unread-queue': {
    meaning: 'Messages pile up in a queue that nobody reads.',
    cause: 'A queue that came back was taken for one that is already assigned.',
    remedy: 'Compare each good lookup with what is assigned now, not with all that was ever seen.',
  },
  'recovers/departed-queue-open': {
    meaning: 'A reader keeps polling a queue that is gone.',
    cause: 'A good lookup that lacks the queue is ignored.',
    remedy: 'Revoke a queue when a lookup that succeeded lists its topic without it.',
  },
  'recovers/nobody-serves': {
    meaning: 'Clients find no broker, although one could serve.',
    cause: 'A broker that cannot serve holds the lock, or an activated backup never began to poll.',
    remedy: 'Poll from activation on, and release the lock on every stop and deactivation.',
  },
  'runs-once': {
    promise: 'A task runs once, however often it is deployed.',
    meaning: 'Two copies of a task write the same output.',
    cause: 'The worker starts whatever it is sent.',
    remedy: 'Have the worker remember its tasks, and answer a repeated deploy with success.',
  },
  'at-most-one-restore': {
    promise: 'A failover restores the pipeline once at most, and never if the worker had the task.',
    meaning: 'A change of master throws away the progress of a healthy job.',
    cause: 'A repeated deploy is rejected, and the master takes that for a failed task.',
    remedy: 'Make the deploy idempotent, and restore only for a task that the worker does not have.',
  },
  'no-visible-failure': {
    promise: 'A change of master never shows as a failure of the job.',
    meaning: 'Users are alerted to a job that was healthy, or lose it.',
    cause: 'The new master treats an error of its own recovery as one of the job.',
    remedy: 'Ask the worker before judging a task that is stored as DEPLOYING.',
  },
  'job-finishes': {
    promise: 'The job finishes, with the output of every task.',
    meaning: 'A job hangs after a failover, or reports success with data missing.',
    cause: 'The new master skipped a task that was stored as DEPLOYING, or no master took over.',
    remedy: 'Resume every task that is not known to be on the worker.',
  },
  'one-view-at-a-time': {
    promise: 'Nobody works in an older view once anyone has called back for a newer one.',
    meaning: 'Two members do the same job, each by its own idea of who is there.',
    cause: "The callback does not wait for every member's token for this very view.",
    remedy: 'Write the view into the sync token, stop work before writing it, and wait for all of them.',
  },
  'sees-prior-writes': {
    promise: 'At its callback, a member sees all that its peers and the departed wrote before.',
    meaning: 'A member takes over a job from old data, and repeats or overwrites its last steps.',
    cause: 'The repository shows changes late, and the sync did not wait for them.',
    remedy: "Send tokens through the repository itself, and first wait for the departed members' backlog.",
  },
  'no-stale-callback': {
    promise: 'A sync that was replaced or cancelled never calls back.',
    meaning: 'A member resumes work in a view that is already over.',
    cause: 'The background check of the old sync was left running.',
    remedy: 'Have each sync look whether it is still the current one, just before it calls back.',
  },
  'no-revocation-on-failure': {
    promise: 'A queue is revoked only when a lookup shows that it has gone.',
    meaning: 'A hiccup of the name server stops healthy readers.',
    cause: 'A failed or empty lookup is taken for a topic without queues.',
    remedy: "Keep a topic's last known queues until a lookup of that topic lists others.",
  },
  'resumes-from-checkpoint': {
    promise: 'A queue goes on from its checkpoint, and only a new one starts from the selector.',
    meaning: 'Messages are processed twice, or never.',
    cause: 'The offset was dropped with the queue, so on its return it looked new.',
    remedy: 'Keep the offsets of revoked queues in the checkpoint.',
  },
  'one-reader': {
    promise: 'A queue has one reader at a time.',
    meaning: 'Messages are processed twice, and checkpoints overwrite each other.',
    cause: 'The queue was assigned anew before its reader had closed it.',
    remedy: 'Give a queue to the same reader every time, or wait for the former one to confirm.',
  },
  'only-active-contend': {
    promise: 'Only an active broker asks for the lock.',
    meaning: 'A passive backup can hold the lock while nobody serves.',
    cause: 'The coordinator starts with the process, and not with the activation.',
    remedy: 'Start polling on activation, and stop on deactivation.',
  },
  'stays-out-until-started': {
    promise: 'A coordinator that is stopped, or was never started, leaves the lock alone.',
    meaning: 'The standby data centre takes over against the will of the operator.',
    cause: 'auto-start is ignored, or a second start left a poller that the stop does not know of.',
    remedy: 'Make start and stop idempotent, with one poller at most.',
  },
  'serves-only-while-holding': {
    promise: 'A broker serves only while it holds the lock.',
    meaning: 'Both data centres accept messages, and their journals diverge.',
    cause: 'Giving up or losing the lock does not pause the acceptors.',
    remedy: 'Pause all that is bound to the lock before releasing it, and when it cannot be renewed in time.',
  },
  'commands-audited': {
    promise: 'Every start and stop is on record, and one for an unknown lock is rejected.',
    meaning: 'Nobody can tell who moved the traffic, or a mistyped command seems to have worked.',
    cause: 'One of the commands skips the audit log, or the lookup of the name.',
    remedy: 'Audit each command before it acts, and fail on a name that is not configured.',
  },
};

export const promiseOf = (guarantee: string): string | undefined => table[guarantee]?.promise;

export function adviceFor({ guarantee, anomaly }: Violation): Advice | undefined {
  const { promise, meaning, cause, remedy } = { ...table[guarantee], ...table[`${guarantee}/${anomaly}`] };
  return promise && meaning && cause && remedy ? { promise, meaning, cause, remedy } : undefined;
}
