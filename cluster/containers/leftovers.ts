import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { handleWhenResult, IterableBackoff, retry } from 'cockatiel';
import type { Docker } from './engine.ts';

/** On every container, network and volume of a run, with the run's name as its value. */
export const runLabel = 'fencepost.run';
export const sidecarLabel = 'fencepost.sidecar';

/** A removal can fail because the engine, or another run, is busy with the same thing. So we look again. */
const untilGone = retry(
  handleWhenResult((gone) => !gone),
  { maxAttempts: 9, backoff: new IterableBackoff([0, 300]) },
);

/** Removes all that a run has on the engine. Returns whether nothing is left. */
export function removeRun(docker: Docker, run: string): Promise<boolean> {
  const filters = { label: [`${runLabel}=${run}`] };
  return untilGone.execute(async () => {
    const containers = await docker.listContainers({ all: true, filters });
    const networks = await docker.listNetworks({ filters });
    const volumes = (await docker.listVolumes({ filters })).Volumes ?? [];
    for (const sidecars of [false, true]) {
      const chosen = containers.filter(({ Labels }) => sidecarLabel in Labels === sidecars);
      await Promise.allSettled(chosen.map(({ Id }) => docker.getContainer(Id).remove({ force: true, v: true })));
    }
    await Promise.allSettled([
      ...networks.map(({ Id }) => docker.getNetwork(Id).remove()),
      ...volumes.map(({ Name }) => docker.getVolume(Name).remove()),
    ]);
    return containers.length + networks.length + volumes.length === 0;
  });
}

/** Removes the runs whose sweeper died with them. A sidecar exits with its runner, so a stopped one marks such a run. */
export async function removeAbandoned(docker: Docker): Promise<void> {
  const stopped = await docker.listContainers({ all: true, filters: { label: [sidecarLabel], status: ['exited'] } });
  await Promise.all([...new Set(stopped.map(({ Labels }) => Labels[runLabel]))].map((run) => removeRun(docker, run)));
}

/**
 * Starts a process that removes the run once this one is gone, however it went, and returns how to call it off. It does
 * the work of testcontainers' Ryuk without one more image, and without handing the engine's socket to a container.
 */
export function startSweeper(run: string): () => void {
  const program = createRequire(import.meta.url).resolve('#sweeper');
  const sweeper = spawn(process.execPath, [program, run], {
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  sweeper.on('error', () => {}).unref();
  return () => sweeper.kill();
}
