import type { Command } from 'commander';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a starter adapter, its bridge and a script that runs it, into a new folder')
    .argument(
      '<name>',
      'node, python, go or java; program, for a program file; or LIBRARY[@VERSION], to start from the adapter of a library',
    )
    .action(async (name: string) => {
      const [{ starterNamed }, { writeStarter }] = await Promise.all([
        import('./starters.ts'),
        import('./write-starter.ts'),
      ]);
      console.log(writeStarter(await starterNamed(name)));
    });
}
