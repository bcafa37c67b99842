import type { Image } from '../../backend.ts';

/** Up to 2.2.0 only the slim images exist for arm64. */
export const image: Image = {
  name: 'nacos/nacos-server:v2.5.1-slim',
  variable: 'FENCEPOST_NACOS_IMAGE',
  memoryMb: 800,
  adapt: ({ args, ...server }) => ({
    ...server,
    args: [
      // The 2.x images have Java 8, which knows no `--add-opens`.
      '-XX:+IgnoreUnrecognizedVMOptions',
      ...args
        .with(args.indexOf('-jar') + 1, '/home/nacos/target/nacos-server.jar')
        .map((arg) => (arg.startsWith('-Dloader.path=') ? '-Dloader.path=/home/nacos/plugins' : arg)),
    ],
  }),
};
