"""Reads and writes heatlog's topic with Confluent's own client and a schema registry.

pip install 'confluent-kafka[avro,schemaregistry]'
python confluent_client.py BROKERS TOPIC REGISTRY_URL read
python confluent_client.py BROKERS TOPIC REGISTRY_URL write SCHEMA_JSON BEACON_JSON
"""

import json
import sys
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext


def millis(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def read(brokers: str, topic: str, registry: SchemaRegistryClient) -> None:
    """Prints each beacon as a line of JSON."""
    decode = AvroDeserializer(registry)
    settings = {"group.id": "example", "enable.auto.commit": False, "enable.partition.eof": True}
    consumer = Consumer({"bootstrap.servers": brokers, **settings})
    unfinished = set(consumer.list_topics(topic).topics[topic].partitions)
    consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unfinished])
    while unfinished:
        message = consumer.poll()
        if message.error() is None:
            beacon = decode(message.value(), SerializationContext(topic, MessageField.VALUE))
            print(json.dumps(beacon, default=millis))
        elif message.error().code() == KafkaError._PARTITION_EOF:
            unfinished.discard(message.partition())
        else:
            raise KafkaException(message.error())
    consumer.close()


def write(brokers: str, topic: str, registry: SchemaRegistryClient, schema: str, beacon: dict[str, Any]) -> None:
    """Sends a beacon with the key and the partitioner that heatlog's own ingest uses."""
    value = AvroSerializer(registry, schema)(beacon, SerializationContext(topic, MessageField.VALUE))
    key = beacon["site"] + urlsplit(beacon["url"]).path.removesuffix("/")
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "partitioner": "murmur2_random"})
    producer.produce(topic, value, key, on_delivery=lambda error, _: error and sys.exit(str(error)))
    producer.flush()


def main(brokers: str, topic: str, url: str, action: str, *rest: str) -> None:
    registry = SchemaRegistryClient({"url": url})
    if action == "read":
        read(brokers, topic, registry)
    else:
        write(brokers, topic, registry, rest[0], json.loads(rest[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
