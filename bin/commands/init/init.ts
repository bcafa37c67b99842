import { Argument, type Command } from 'commander';
import { starters } from './starters.ts';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a starter adapter, its bridge and a script that runs it, into a new folder')
    .addArgument(new Argument('<language>', "the adapter's language").choices(Object.keys(starters)))
    .action(async (name: string) => {
      const { writeStarter } = await import('./write-starter.ts');
      console.log(writeStarter(`fencepost-${name}`, starters[name]));
    });
}
