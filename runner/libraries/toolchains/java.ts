import type { Toolchain } from './toolchain.ts';

function dependencyXml([name, version]: [string, string]): string {
  const [group, artifact] = name.split(':');
  return `    <dependency>
      <groupId>${group}</groupId>
      <artifactId>${artifact}</artifactId>
      <version>${version}</version>
    </dependency>\n`;
}

/** A run starts a JVM for each client, so each is kept small and quick to start. */
const jvmFlags = ['-Xmx160m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];

const jdk = { apt: 'default-jdk-headless', dnf: 'java-devel', pacman: 'jdk-openjdk', conda: 'openjdk' };

export const java: Toolchain = {
  name: 'Java',
  oldest: '8',
  programs: { mvn: 'maven', javac: jdk, java: jdk },
  async installed(output) {
    const printed = await output('java', '-XshowSettings:properties', '-version');
    const property = (name: string): string => RegExp(`java\\.${name} = (.*)`).exec(printed)?.[1] ?? '';
    // Java 8 calls itself 1.8.
    return { version: property('version').replace(/^1\./, ''), bin: `${property('home')}/bin` };
  },
  adapter: 'Adapter.java',
  bridge: 'bridges/FencepostBridge.java',
  projectFiles: (dependencies) => ({
    'pom.xml': `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId>
  <artifactId>adapter</artifactId>
  <version>1</version>
  <dependencies>
${Object.entries(dependencies).map(dependencyXml).join('')}  </dependencies>
</project>
`,
  }),
  build: [
    ['mvn', '--batch-mode', 'dependency:copy-dependencies', '-DoutputDirectory=lib'],
    // Java 8 does not make it by itself.
    ['mkdir', '-p', 'classes'],
    ['javac', '-proc:none', '-cp', 'lib/*', '-d', 'classes', 'Adapter.java', 'FencepostBridge.java'],
  ],
  entry: (folder) => ({ command: ['java', ...jvmFlags, '-cp', `${folder}/classes:${folder}/lib/*`, 'Adapter'] }),
};
