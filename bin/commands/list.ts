import type { Command } from 'commander';

export function addList(program: Command): void {
  program
    .command('list')
    .description('name the backends, workloads, libraries, faults and models, with their options')
    .option('--json', 'print the names as one line of JSON')
    .action(async ({ json }: { json?: true }) => {
      const { catalogue, renderCatalogue } = await import('./catalogue.ts');
      console.log(json ? JSON.stringify(catalogue) : renderCatalogue());
    });
}
