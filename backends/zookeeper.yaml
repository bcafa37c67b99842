# Apache ZooKeeper 3.5 or later: an ensemble, or one standalone server.
name: zookeeper
nodes: [3, 1, 5]
ports: [2181]
announces: false
image: zookeeper:3.9.6
memory-mb: 350
timing: { ttl-ms: 2000, election-ms: 3000, failover-ms: 15000, startup-ms: 60000 }

options:
  zookeeper-home:
    default: ''
    description: the folder of an unpacked ZooKeeper release, to use in the place of the system's

needs:
  - what: Java and the bash shell
    check: command -v java && command -v bash
    install: { apt: default-jre-headless bash, dnf: java-21-openjdk-headless, conda: openjdk bash }
  - what: ZooKeeper
    check: |
      if [ -n "$ZOOKEEPER_HOME" ]; then ls "$ZOOKEEPER_HOME"/lib/zookeeper-*.jar
      else test -e /usr/share/java/zookeeper.jar; fi
    install: sudo apt-get install zookeeper, or unpack a release and give --set zookeeper-home=/its/folder

# A tick is a tenth of the default, so that a short run sees several elections. Sessions last as long as clients ask.
setup: |
  set -e
  mkdir data
  echo "$NODE_ID" > data/myid
  cat > zoo.cfg <<END
  dataDir=$NODE_DIR/data
  clientPort=2181
  tickTime=200
  initLimit=100
  syncLimit=10
  maxSessionTimeout=3600000
  maxClientCnxns=0
  admin.enableServer=false
  END
  set -- $NODE_HOSTS
  id=0
  [ $# = 1 ] || for host; do id=$((id + 1)); echo "server.$id=$host:2888:3888" >> zoo.cfg; done

start: |
  # The user's release, or the official image's, or Debian's. The image keeps the logging settings in ZOOCFGDIR, and
  # without them the server logs every request.
  classpath=/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar
  for home in /apache-zookeeper-*-bin "$ZOOKEEPER_HOME"; do
    [ -n "$home" ] && [ -d "$home/lib" ] && classpath="$home/lib/*:${ZOOCFGDIR:-$home/conf}"
  done
  exec java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:-UseContainerSupport \
    -Dzookeeper.preAllocSize=1024 -cp "$classpath" org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg

# The command srvr answers with the server's version and its mode, once it serves.
ready: |
  bash -c 'exec 3<>/dev/tcp/127.0.0.1/2181; printf srvr >&3; cat <&3' | grep '^Mode: '
leader: |
  bash -c 'exec 3<>/dev/tcp/127.0.0.1/2181; printf srvr >&3; cat <&3' | grep '^Mode: leader'
version: |
  bash -c 'exec 3<>/dev/tcp/127.0.0.1/2181; printf srvr >&3; cat <&3' |
    sed -n 's/^Zookeeper version: \([0-9.]*\).*/ZooKeeper \1/p'
