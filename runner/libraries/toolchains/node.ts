import type { Toolchain } from './toolchain.ts';

export const node: Toolchain = {
  name: 'Node',
  oldest: '20.19',
  programs: { npm: 'npm' },
  installed: async () => ({ version: process.versions.node }),
  adapter: 'adapter.ts',
  projectFiles: (dependencies) => ({
    'package.json': `${JSON.stringify({ private: true, type: 'module', dependencies }, null, 2)}\n`,
  }),
  // Older releases name older peers, and work with the client that the manifest names all the same.
  build: [['npm', 'install', '--ignore-scripts', '--legacy-peer-deps', '--no-audit', '--no-fund']],
  entry: (folder) => ({ module: `${folder}/adapter.ts` }),
};
