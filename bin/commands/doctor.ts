import type { Command } from 'commander';
import { printable } from '../../results/render/printable.ts';

async function shippedFileBackends() {
  const { fileBackend } = await import('../../adapters/file/backend.ts');
  const { backendFile } = await import('../../adapters/file/schema.ts');
  const { backendFilePath, shippedBackends } = await import('../../adapters/file/shipped.ts');
  const { readYaml } = await import('../../results/store/yaml-file.ts');
  const files = await Promise.all(shippedBackends.map((name) => readYaml(backendFilePath(name)!, backendFile)));
  return files.map(({ content }) => fileBackend(content));
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say what each backend lacks on this machine, and how to install it')
    .action(async () => {
      const { diagnose } = await import('../../cluster/doctor.ts');
      for (const { backend, host, missing, remarks } of await diagnose(await shippedFileBackends())) {
        console.log(`${missing.length === 0 ? '✓' : '✗'} ${backend} on the ${host} host`);
        for (const { what, install } of missing) console.log(printable(`    needs ${what}: ${install}`));
        for (const remark of remarks) console.log(printable(`    ${remark}`));
      }
    });
}
