import { existsSync } from 'node:fs';
import { allFaults } from '../../../nemesis/faults.ts';
import { draftExpectations, rejectUndraftable } from '../../../results/gate/drafts.ts';
import { printable } from '../../../results/render/printable.ts';
import { count } from '../../../results/render/wording.ts';
import { workloads } from '../../../runner/catalogue.ts';
import { load } from '../../../runner/spec/load.ts';
import type { RunRequest } from '../../../runner/spec/request.ts';
import { resolve } from '../../../runner/spec/resolve/resolve.ts';
import { printGate } from '../../print-gate.ts';
import { runInTerminal } from './in-terminal.ts';

/** The request of a run whose violations will be added to the file `draft`. */
async function draftingRequest(request: RunRequest, draft: string): Promise<RunRequest> {
  // A file of another kind is refused before the run, and left as it is.
  if (existsSync(draft)) await rejectUndraftable(draft, { workloads, faults: allFaults });
  if ((request.expect ?? draft) !== draft) return { ...request, drafting: true };
  // What the file already accepts must not be drafted a second time, and the file need not exist yet.
  return { ...request, drafting: true, expect: existsSync(draft) ? draft : undefined };
}

/** The command `run`. `draft` is the file that `--write-expect` adds to. Returns the exit code. */
export async function runCommand(request: RunRequest, json: boolean, draft: string | undefined): Promise<number> {
  if (draft !== undefined) request = await draftingRequest(request, draft);
  const batch = await runInTerminal(
    async (observer) => load(await resolve(request, observer), request, observer),
    json,
  );
  const code = await printGate(batch, { json, expecting: request.expect !== undefined });
  if (draft !== undefined) {
    const added = count(await draftExpectations(draft, batch.runs), 'kind');
    console.error(
      printable(`Added ${added} of violation to ${draft}. Give each its reason, and pass it with --expect.`),
    );
  }
  return code;
}
