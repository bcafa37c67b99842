import type { Toolchain } from './toolchain.ts';

/** Keeps Go from taking the project for part of a workspace in a folder above. */
export const goAlone = ['env', 'GOWORK=off', 'go'];

export const go: Toolchain = {
  name: 'Go',
  oldest: '1.20',
  programs: { go: { apt: 'golang-go', dnf: 'golang', apk: 'go', pacman: 'go', conda: 'go' } },
  async installed(output) {
    const printed = await output('go', 'env', 'GOVERSION', 'GOTOOLCHAIN');
    return { version: /go(\d[\d.]*)/.exec(printed)?.[1] ?? '', upgrades: /(auto|path)$/m.test(printed) };
  },
  upgradeHint: 'from 1.21 on, Go fetches one itself if you set GOTOOLCHAIN=auto',
  adapter: 'adapter.go',
  bridge: 'bridges/fencepost_bridge.go',
  projectFiles(dependencies, oldest) {
    const required = Object.entries(dependencies).map(([name, version]) => `require ${name} v${version}\n`);
    return { 'go.mod': `module adapter\n\ngo ${oldest}\n\n${required.join('')}` };
  },
  // Unlike `go build`, `go get` switches to a newer toolchain if a dependency asks for one.
  build: [
    [...goAlone, 'get', '.'],
    [...goAlone, 'build', '-mod=mod', '-buildvcs=false', '-trimpath', '-o', 'adapter'],
  ],
  entry: (folder) => ({ command: [`${folder}/adapter`] }),
};
