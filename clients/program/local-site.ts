import { chmodSync, closeSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../../adapters/processes/members.ts';
import { isRunning } from '../../adapters/processes/table.ts';
import { type Ending, ProcessTree } from '../../adapters/processes/tree.ts';
import type { Spawn } from '../../cluster/client-host/host.ts';
import { movableClock } from '../process/movable-clock.ts';
import { questionOn, questionShell } from './question.ts';
import type { Job, JobOptions, Site } from './site.ts';
import { starvationOf } from './starvation.ts';
import { openTerminal } from './terminal.ts';

const lookEveryMs = 10;

/**
 * Follows a tree to its end. SIGTERM goes to each process that has no parent in the tree. So it reaches a program behind
 * a shell that did not `exec` it, and a program that has workers stops them in its own order.
 */
function follow(tree: ProcessTree, mayHaveDetached = () => false): Pick<Job, 'ended' | 'terminate'> {
  let roots = tree.leader.pid === undefined ? [] : [tree.leader.pid];
  let terminated: Set<number> | undefined;
  function terminate(): void {
    terminated ??= new Set();
    for (const pid of roots) if (!terminated.has(pid)) signal(pid, 'SIGTERM');
    for (const pid of roots) terminated.add(pid);
  }
  async function end(): Promise<Ending> {
    const ending = await tree.ended;
    roots = [];
    while ((terminated || (ending.succeeded && mayHaveDetached())) && (roots = await tree.roots()).length > 0) {
      if (terminated) terminate();
      while ((await Promise.all(roots.map(isRunning))).every(Boolean)) await sleep(lookEveryMs);
      roots = [];
    }
    return ending;
  }
  return { ended: end(), terminate };
}

/** Runs commands on this machine, in the client's host and in the program file's `folder`. */
export function localSite(spawn: Spawn, folder: string): Site {
  const root = mkdtempSync(join(tmpdir(), 'fencepost-copy-'));
  // A command may change to another user.
  chmodSync(root, 0o711);
  // The files of a tree are removed however this process ends.
  const keeper = new ProcessTree(['cat'], { stdio: ['pipe', 'ignore', 'ignore'], files: () => [root] });
  let folders = 0;
  const shellIn = (variables: object) => ({ cwd: folder, env: { ...process.env, ...variables } });

  return {
    async newFolder(files) {
      await rm(join(root, String(folders)), { recursive: true, force: true });
      const path = join(root, String(++folders));
      mkdirSync(path);
      for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text, { mode: 0o600 });
      return path;
    },
    async start(command, variables, options: JobOptions = {}) {
      const terminal = await openTerminal();
      const clock = options.movableClock ? movableClock() : undefined;
      let tree: ProcessTree;
      try {
        tree = spawn(['/bin/sh', '-c', command], {
          ...shellIn({ ...variables, ...clock?.env }),
          stdio: ['ignore', terminal.fd, terminal.fd],
          files: clock?.files,
          outlivesCommand: true,
        });
      } catch (error) {
        terminal.close();
        throw error;
      } finally {
        closeSync(terminal.fd);
      }
      const { ended, terminate } = follow(tree, options.mayHaveDetached);
      void ended.then(() => tree.kill()).finally(() => terminal.close());
      return {
        output: terminal.output,
        ended,
        terminate,
        starvedMs: starvationOf([terminal.pid, tree.leader.pid ?? []].flat()),
        kill: () => tree.kill(),
        pause() {
          void tree.pause();
          return () => tree.resume();
        },
        setClockOffset: clock?.setOffset,
        readClock: clock?.wasRead,
      };
    },
    async question(command, variables) {
      const tree = spawn(questionShell(command), { ...shellIn(variables), stdio: ['pipe', 'pipe', 'ignore'] });
      return questionOn(tree.leader.stdin, tree.leader.stdout, () => tree.kill());
    },
    close: () => keeper.kill(),
  };
}
