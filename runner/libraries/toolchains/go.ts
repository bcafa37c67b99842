import type { Toolchain } from './toolchain.ts';

export const go: Toolchain = {
  programs: { go: 'golang-go' },
  adapter: 'adapter.go',
  bridge: 'bridges/fencepost_bridge.go',
  projectFiles(dependencies) {
    const required = Object.entries(dependencies).map(([name, version]) => `require ${name} v${version}\n`);
    return { 'go.mod': `module adapter\n\ngo 1.21\n\n${required.join('')}` };
  },
  build: [['go', 'build', '-mod=mod', '-buildvcs=false', '-trimpath', '-o', 'adapter']],
  entry: (folder) => ({ command: [`${folder}/adapter`] }),
};
