import type { Toolchain } from './toolchain.ts';

function dependencyXml([name, version]: [string, string]): string {
  const [group, artifact] = name.split(':');
  return `    <dependency>
      <groupId>${group}</groupId>
      <artifactId>${artifact}</artifactId>
      <version>${version}</version>
    </dependency>\n`;
}

/** A run has dozens of JVMs at once, so each is kept small and quick to start, however large the machine is. */
const jvmFlags = [
  '-Xms8m',
  '-Xmx160m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:CICompilerCount=1',
  '-XX:ActiveProcessorCount=2',
  '-XX:-UsePerfData',
];

/** SLF4J drops a library's log unless it finds a provider. Its version 2 also serves libraries that were built on 1. */
const logger = { 'org.slf4j:slf4j-api': '2.0.17', 'org.slf4j:slf4j-simple': '2.0.17' };
const loggerSettings = `org.slf4j.simpleLogger.showDateTime=true
org.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS
org.slf4j.simpleLogger.showShortLogName=true
`;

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
${Object.entries({ ...dependencies, ...logger })
  .map(dependencyXml)
  .join('')}  </dependencies>
</project>
`,
    'simplelogger.properties': loggerSettings,
  }),
  build: [
    ['mvn', '--batch-mode', 'dependency:copy-dependencies', '-DoutputDirectory=lib'],
    // Java 8 does not make it by itself.
    ['mkdir', '-p', 'classes'],
    ['javac', '-proc:none', '-cp', 'lib/*', '-d', 'classes', 'Adapter.java', 'FencepostBridge.java'],
  ],
  entry: (folder) => ({
    command: ['java', ...jvmFlags, '-cp', `${folder}:${folder}/classes:${folder}/lib/*`, 'Adapter'],
  }),
};
