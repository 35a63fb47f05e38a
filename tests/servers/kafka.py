"""A real Kafka: one KRaft node, from the jars that Apache publishes for Maven."""

import subprocess
from contextlib import ExitStack

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from tests.certificates import new_authority
from tests.nodes import QUICK_COMPILER
from tests.servers.java import fetch, free_ports, java_home, running

VERSION = "4.4.0"
_PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
controller.quorum.voters=1@127.0.0.1:{controller}
listeners=PLAINTEXT://127.0.0.1:{open},SASL_SSL://127.0.0.1:{secured},CONTROLLER://127.0.0.1:{controller}
log.dirs=data
auto.create.topics.enable=false
# The tests' messages bear an old date, and would be deleted at the next check of retention.
log.retention.ms=-1
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_tingchao="high-tide";
ssl.keystore.type=PEM
ssl.keystore.location=node.pem
# So that no test waits long for a member that has come or gone.
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
group.consumer.min.session.timeout.ms=1000
group.consumer.session.timeout.ms=6000
group.consumer.min.heartbeat.interval.ms=100
group.consumer.heartbeat.interval.ms=300
"""


class Broker:
    """It listens twice: openly at `open`, and at `secured` for clients with the `sasl` options."""

    def __init__(self, folder):
        ports = dict(zip(("open", "secured", "controller"), free_ports(3), strict=True))
        self.open, self.secured = (f"127.0.0.1:{ports[each]}" for each in ("open", "secured"))
        self.sasl = {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "PLAIN",
            "sasl.username": "tingchao",
            "sasl.password": "high-tide",
            "ssl.ca.location": str(new_authority(folder)[0]),
        }
        self._folder, self._running = folder, ExitStack()
        key, certificate = ((folder / name).read_text() for name in ("node.key", "node.crt"))
        (folder / "node.pem").write_text(key + certificate)
        (folder / "properties").write_text(_PROPERTIES.format(**ports))
        fetch(folder / "lib", f"org.apache.kafka:kafka_2.13:{VERSION}")
        formatting = ("format", "--cluster-id", "dGluZ2NoYW8tdGVzdHMtMQ", "--config", "properties")
        subprocess.run(_java("kafka.tools.StorageTool", *formatting), cwd=folder, check=True)

    def start(self):
        command, log = _java("kafka.Kafka", "properties"), self._folder / "output.log"
        self._running.enter_context(running(command, log, self._is_ready))

    def kill(self):
        self._running.close()

    def administrator(self):
        return AdminClient({"bootstrap.servers": self.open, "log_level": 2})

    def _is_ready(self):
        try:
            return bool(self.administrator().list_topics(timeout=2).brokers)
        except KafkaException:
            return False


def _java(*arguments):
    return [java_home() / "bin" / "java", "-Xmx400m", *QUICK_COMPILER, "-cp", "lib/*", *arguments]
