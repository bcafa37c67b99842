import { expect, test } from 'vitest';
import { renderCatalogue } from './commands/catalogue.ts';
import { program } from './program.ts';

const cell = (text) => text.replaceAll('|', '\\|');

function section(command) {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...command.options.map((option) => [option.flags, help.optionDescription(option)]),
  ].map(([term, meaning]) => `| \`${cell(term)}\` | ${cell(meaning)} |`);
  const purpose = command.description().replace(/^./, (first) => first.toUpperCase());
  const table = rows.length > 0 ? ['', '| Argument | Meaning |', '|---|---|', ...rows] : [];
  return [`## ${command.name()}`, '', `\`${help.commandUsage(command)}\`: ${purpose}.`, ...table].join('\n');
}

test('docs/cli.md is what the code says; `npm run docs` writes it', async () => {
  const page = `# Command line

\`npm run docs\` generates this page from the code. [Gate your build](gates.md) explains the exit codes.

${program.commands.map(section).join('\n\n')}

## Names and options

This is what \`fencepost list\` prints.

\`\`\`
${renderCatalogue()}
\`\`\`
`;
  await expect(page).toMatchFileSnapshot('../docs/cli.md');
});
