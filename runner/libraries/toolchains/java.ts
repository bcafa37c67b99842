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

export const java: Toolchain = {
  programs: { mvn: 'maven', javac: 'default-jdk-headless' },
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
    ['javac', '-proc:none', '-cp', 'lib/*', '-d', 'classes', 'Adapter.java', 'FencepostBridge.java'],
  ],
  entry: (folder) => ({ command: ['java', ...jvmFlags, '-cp', `${folder}/classes:${folder}/lib/*`, 'Adapter'] }),
};
