import { rmSync } from 'node:fs';
import { ConstantBackoff, handleWhenResult, retry } from 'cockatiel';
import { type ProcessEntry, processTable } from './table.ts';

/** What the processes of a tree are known by, and the temporary files that go when they do. */
export interface TreeIdentity {
  /** The id of the first process, and of its process group. */
  leader: number;
  mark: number;
  files: string[];
}

const untilTrue = retry(
  handleWhenResult((done) => !done),
  { maxAttempts: 200, backoff: new ConstantBackoff(5) },
);

/** Returns `false` if the process is another user's, so that waiting for the effect is of no use. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'EPERM';
  }
}

/** The living processes that have the tree's group or mark or are `known`, and their descendants. Parents come first. */
async function membersOf({ leader, mark }: TreeIdentity, known?: ReadonlySet<number>): Promise<ProcessEntry[]> {
  const table = (await processTable()).filter(({ pid, state }) => pid > 1 && state !== 'Z');
  const found = table.filter((entry) => entry.group === leader || entry.mark === mark || known?.has(entry.pid));
  const members = new Set(found.filter(({ parent }) => !found.some(({ pid }) => pid === parent)));
  for (const { pid } of members) for (const entry of table) if (entry.parent === pid) members.add(entry);
  return [...members];
}

/** The living processes of the tree whose parent is not one of them. */
export async function rootsOf(tree: TreeIdentity): Promise<number[]> {
  const members = await membersOf(tree);
  return members.filter(({ parent }) => !members.some(({ pid }) => pid === parent)).map(({ pid }) => pid);
}

/** A process that waits for its `vfork` child is in state D, and stays so while that child is stopped. */
const isStopped = ({ pid, state }: ProcessEntry, _: number, members: ProcessEntry[]): boolean =>
  /t/i.test(state) || (state === 'D' && members.some((child) => child.parent === pid && /t/i.test(child.state)));

/** Returns whether there were processes, and all were seen stopped. It looks again, since one may have just forked. */
export async function stopAll(tree: TreeIdentity): Promise<boolean> {
  signal(-tree.leader, 'SIGSTOP');
  let members: ProcessEntry[] = [];
  await untilTrue.execute(async () => {
    const before = members.length;
    members = await membersOf(tree);
    const reached = members.filter(({ pid }) => signal(pid, 'SIGSTOP'));
    return members.length === before && reached.every(isStopped);
  });
  return members.length > 0 && members.every(isStopped);
}

/** Returns whether all were still stopped. Children go first, since a parent such as `su` stops when its child does. */
export async function continueAll(tree: TreeIdentity): Promise<boolean> {
  const members = await membersOf(tree);
  for (const { pid } of members.toReversed()) signal(pid, 'SIGCONT');
  return members.length > 0 && members.every(isStopped);
}

/** Returns whether there were processes, and all were seen gone. Parents go first, so none acts on a child's death. */
export async function killAll(tree: TreeIdentity): Promise<boolean> {
  signal(-tree.leader, 'SIGSTOP');
  const known = new Set<number>();
  let members: ProcessEntry[] = [];
  try {
    await untilTrue.execute(async () => {
      members = await membersOf(tree, known);
      for (const { pid } of members) known.add(pid);
      return members.filter(({ pid }) => signal(pid, 'SIGKILL')).length === 0;
    });
    return known.size > 0 && members.length === 0;
  } finally {
    for (const file of tree.files) rmSync(file, { recursive: true, force: true });
  }
}
