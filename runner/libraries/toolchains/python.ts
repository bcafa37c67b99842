import type { Toolchain } from './toolchain.ts';

export const python: Toolchain = {
  programs: { python3: 'python3-pip' },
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
