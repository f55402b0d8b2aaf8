// Prints heatlog's topic as JSON lines, with Kafka's and Avro's own Java libraries.
//   java -cp 'libs/*' ReadTopic.java BROKERS TOPIC beacon.v1.avsc

import java.io.File;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

public class ReadTopic {
  public static void main(String[] arguments) throws Exception {
    String topic = arguments[1];
    Schema schema = new Schema.Parser().parse(new File(arguments[2]));
    BinaryMessageDecoder<GenericRecord> decoder = new BinaryMessageDecoder<>(new GenericData(), schema);
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0]);
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream().map(each -> new TopicPartition(topic, each.partition())).toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
          int partitionOfKey = Utils.toPositive(Utils.murmur2(record.key())) % partitions.size();
          out.printf(
              "{\"partition\": %d, \"partition_of_key\": %d, \"offset\": %d, \"beacon\": %s}%n",
              record.partition(), partitionOfKey, record.offset(), decoder.decode(record.value()));
        }
      }
    }
  }
}
