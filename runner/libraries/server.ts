import { isBefore } from '../../adapters/programs.ts';
import type { Testbed } from '../../cluster/testbed.ts';
import type { Library } from './manifest.ts';

/** Closes the testbed and throws if its server lacks the library's lock. Only a running server says its version. */
export async function rejectOldServer(
  { name, run, 'oldest-server': oldest }: Library,
  testbed: Testbed,
): Promise<void> {
  const version = /\d+(\.\d+)+/.exec(testbed.server)?.[0];
  if (oldest === undefined || version === undefined || !isBefore(version, oldest)) return;
  await testbed.close();
  throw new Error(
    `the library ${name} needs a ${run.backend} server of version ${oldest} or later, not ${testbed.server}`,
  );
}
