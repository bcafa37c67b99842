import type { OutputConfiguration } from 'commander';
import { printable } from '../results/render/printable.ts';
import { addSecretsIn, mask } from '../secrets/mask.ts';

/** Commander quotes the argument that it refuses, which in a replay comes from a downloaded file. */
export const usageErrors: OutputConfiguration = {
  outputError(text, write) {
    addSecretsIn(process.argv);
    write(mask(text).split('\n').map(printable).join('\n'));
  },
};
