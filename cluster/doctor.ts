import type { Backend, Missing } from '../adapters/backend.ts';
import { backends } from '../adapters/backends.ts';
import { memory } from './simulated/backend.ts';
import { hosts } from './hosts.ts';

export interface Diagnosis {
  backend: string;
  host: string;
  missing: Missing[];
  remarks: string[];
}

/** What each backend lacks on each host, with its default options and size. */
export async function diagnose(fromFiles: readonly Backend[]): Promise<Diagnosis[]> {
  const diagnoses = [...backends, ...fromFiles].flatMap((backend) => {
    const recipe = backend.recipe(backend.options.parse({}), backend.sizes[0]);
    return hosts.map(async (host) => {
      const missing = await host.missing(recipe, backend.sizes[0]);
      const remarks = missing.length === 0 ? await host.remarks?.(recipe, Math.max(...backend.sizes)) : [];
      return { backend: backend.name, host: host.name, missing, remarks: remarks ?? [] };
    });
  });
  return [{ backend: memory.name, host: 'simulation', missing: [], remarks: [] }, ...(await Promise.all(diagnoses))];
}
