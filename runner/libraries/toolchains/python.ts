import type { Toolchain } from './toolchain.ts';

export const python: Toolchain = {
  name: 'Python',
  oldest: '3.8',
  programs: { python3: { apt: 'python3-pip', dnf: 'python3-pip', apk: 'py3-pip', pacman: 'python-pip', conda: 'pip' } },
  async installed(output) {
    const printed = await output('python3', '-c', 'import sys; print(sys.version.split()[0], sys.executable)');
    const [, version = '', bin] = /^(\d\S*) (.*)\//m.exec(printed) ?? [];
    return { version, bin };
  },
  adapter: 'adapter.py',
  bridge: 'bridges/fencepost_bridge.py',
  projectFiles: (dependencies) => ({
    'requirements.txt': Object.entries(dependencies)
      .map(([name, version]) => `${name}==${version}\n`)
      .join(''),
  }),
  build: [
    [
      'python3',
      '-m',
      'pip',
      'install',
      '--disable-pip-version-check',
      '--target',
      'packages',
      '-r',
      'requirements.txt',
    ],
  ],
  entry: (folder) => ({ command: ['env', `PYTHONPATH=${folder}/packages`, 'python3', `${folder}/adapter.py`] }),
};
