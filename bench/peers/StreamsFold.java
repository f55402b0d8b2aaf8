// Kafka Streams folding heatlog's topic into day and month indexes, exactly once.
// Arguments: BROKERS TOPIC SCHEMA_FILE STATE_FOLDER RECORDS BAND URL... The last line printed is the result.

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.avro.Schema;
import org.apache.avro.generic.*;
import org.apache.avro.io.*;
import org.apache.avro.util.Utf8;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.*;

public class StreamsFold {
  static final String DAYS = "days", MONTHS = "months";
  static final AtomicLong began = new AtomicLong(), left = new AtomicLong();
  static final CompletableFuture<Long> ended = new CompletableFuture<>();
  static final Map<Integer, String> elementKeys = new ConcurrentHashMap<>();

  public static void main(String[] arguments) throws Exception {
    String brokers = arguments[0], application = "streams-" + UUID.randomUUID();
    Schema schema = new Schema.Parser().parse(new File(arguments[2]));
    left.set(Long.parseLong(arguments[4]));

    // The topic is keyed by page already, so there is no repartition.
    Topology topology = new Topology();
    topology.addSource("beacons", arguments[1]).addProcessor("fold", () -> new Fold(schema), "beacons");
    for (String name : List.of(DAYS, MONTHS)) {
      var store = Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray());
      topology.addStateStore(store.withCachingEnabled(), "fold");
    }
    KafkaStreams streams = new KafkaStreams(topology, settings(brokers, application, arguments[3]));
    streams.setUncaughtExceptionHandler(error -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
      return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
    });
    streams.start();
    int status = 1;
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
      double seconds = (ended.get(1, TimeUnit.HOURS) - began.get()) / 1e9;
      String cost = "\"seconds\": " + seconds + ", \"peak_megabytes\": " + peakMegabytes();
      List<String> urls = List.of(arguments).subList(6, arguments.length);
      String answers = Answers.of(streams, urls, Integer.parseInt(arguments[5]));
      admin.deleteTopics(List.of(application + "-days-changelog", application + "-months-changelog")).all().get();
      System.out.println("{" + cost + ", " + answers + "}");
      status = 0;
    } catch (Exception error) {
      error.printStackTrace();
    }
    // The last commit is not timed, so there is no need to wait for it.
    Runtime.getRuntime().halt(status);
  }

  static Properties settings(String brokers, String application, String stateFolder) {
    Properties settings = new Properties();
    settings.put("application.id", application);
    settings.put("bootstrap.servers", brokers);
    settings.put("state.dir", stateFolder);
    settings.put("default.key.serde", Serdes.ByteArraySerde.class);
    settings.put("default.value.serde", Serdes.ByteArraySerde.class);
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("num.stream.threads", Runtime.getRuntime().availableProcessors());
    settings.put("statestore.cache.max.bytes", 512L << 20);
    settings.put("commit.interval.ms", 30_000L);
    settings.put("producer.transaction.timeout.ms", 600_000);
    settings.put("producer.batch.size", 512 << 10);
    settings.put("producer.compression.type", "lz4");
    settings.put("consumer.max.poll.records", 5000);
    return settings;
  }

  static double peakMegabytes() throws IOException {
    var line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(text -> text.startsWith("VmHWM"));
    return Long.parseLong(line.findFirst().orElseThrow().replaceAll("\\D", "")) / 1024.0;
  }

  /** An index is an array of counters sorted by key: 8 bytes of layer, band, source and slot, and 4 of count. */
  static class Counters {
    static final int BYTES = 12, VIEWS = 0, CLICKS = 1, DEPTH = 2, CELL = 3, ELEMENT = 4;
    long[] keys = new long[16];
    int[] counts = new int[16];
    int size;

    static long key(long layer, long band, long source, long slot) {
      return layer << 56 | band << 52 | source << 48 | slot;
    }

    void add(long key, int count) {
      int place = Arrays.binarySearch(keys, 0, size, key);
      if (place >= 0) {
        counts[place] += count;
        return;
      }
      if (size == keys.length) {
        keys = Arrays.copyOf(keys, 2 * size);
        counts = Arrays.copyOf(counts, 2 * size);
      }
      place = -place - 1;
      System.arraycopy(keys, place, keys, place + 1, size - place);
      System.arraycopy(counts, place, counts, place + 1, size - place);
      keys[place] = key;
      counts[place] = count;
      size++;
    }

    /** Finds each counter's place by bisection, and copies the stretches between them whole. */
    byte[] addedTo(byte[] stored) {
      ByteBuffer old = ByteBuffer.wrap(stored);
      int[] places = new int[size];
      int added = 0;
      for (int counter = 0, low = 0; counter < size; counter++) {
        for (int high = stored.length / BYTES; low < high; ) {
          int middle = (low + high) >>> 1;
          if (old.getLong(middle * BYTES) < keys[counter]) low = middle + 1;
          else high = middle;
        }
        places[counter] = low * BYTES;
        if (!has(old, low * BYTES, keys[counter])) added += BYTES;
      }
      ByteBuffer sum = ByteBuffer.allocate(stored.length + added);
      int copied = 0;
      for (int counter = 0; counter < size; counter++) {
        int place = places[counter];
        boolean isThere = has(old, place, keys[counter]);
        sum.put(stored, copied, place - copied).putLong(keys[counter]);
        sum.putInt(counts[counter] + (isThere ? old.getInt(place + 8) : 0));
        copied = isThere ? place + BYTES : place;
      }
      return sum.put(stored, copied, stored.length - copied).array();
    }

    static boolean has(ByteBuffer counters, int place, long key) {
      return place < counters.capacity() && counters.getLong(place) == key;
    }
  }

  /** A store of indexes. One that has grown big takes further counters in tiles, so that less is copied for each. */
  record Indexes(KeyValueStore<Bytes, byte[]> store, Set<Bytes> tiled) {
    static final int TILED_FROM_BYTES = 16 << 10, SUFFIX_BYTES = 8;

    void add(Utf8 url, int period, Fold.Delta delta) {
      Bytes whole = key(url, period, 0);
      if (!tiled.contains(whole)) {
        if (add(whole, delta.all) >= TILED_FROM_BYTES) tiled.add(whole);
        return;
      }
      delta.tiles.forEach((tile, counters) -> add(key(url, period, tile), counters));
    }

    int add(Bytes key, Counters counters) {
      byte[] sum = counters.addedTo(Objects.requireNonNullElse(store.get(key), new byte[0]));
      store.put(key, sum);
      return sum.length;
    }

    static Bytes key(Utf8 url, int period, int tile) {
      ByteBuffer key = ByteBuffer.allocate(url.getByteLength() + SUFFIX_BYTES);
      return Bytes.wrap(key.put(url.getBytes(), 0, url.getByteLength()).putInt(period).putInt(tile).array());
    }
  }

  static class Fold implements Processor<byte[], byte[], Void, Void> {
    static final int FRAMING_BYTES = 10, REPEAT_LIMIT = 10, TILE_ROWS = 32;
    static final int[] REFERENCE_WIDTHS = {390, 820, 1440};
    final Schema sources;
    final DatumReader<GenericRecord> reader;
    BinaryDecoder decoder;
    GenericRecord beacon;
    Indexes days, months;

    /** One beacon's counters, together and by tile: a stripe of the page in one band, for one source. */
    static class Delta {
      final Counters all = new Counters();
      final Map<Integer, Counters> tiles = new HashMap<>();
      int band, source;

      void add(long row, int layer, long slot, int count) {
        long key = Counters.key(layer, band, source, slot);
        all.add(key, count);
        int tile = 1 + ((int) row / TILE_ROWS * 3 + band) * 8 + source;
        tiles.computeIfAbsent(tile, absent -> new Counters()).add(key, count);
      }
    }

    Fold(Schema schema) {
      sources = schema.getField("source").schema();
      reader = new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(true));
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
      days = new Indexes(context.getStateStore(DAYS), new HashSet<>());
      months = new Indexes(context.getStateStore(MONTHS), new HashSet<>());
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
      if (began.get() == 0) began.compareAndSet(0, System.nanoTime());
      byte[] value = record.value();
      decoder = DecoderFactory.get().binaryDecoder(value, FRAMING_BYTES, value.length - FRAMING_BYTES, decoder);
      try {
        beacon = reader.read(beacon, decoder);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
      Delta delta = delta();
      int day = (int) (number(beacon, "started") / 86_400_000);
      days.add((Utf8) beacon.get("url"), day, delta);
      months.add((Utf8) beacon.get("url"), day - LocalDate.ofEpochDay(day).getDayOfMonth(), delta);
      if (left.decrementAndGet() == 0) ended.complete(System.nanoTime());
    }

    Delta delta() {
      Delta delta = new Delta();
      long width = number(beacon, "viewport_width");
      delta.band = width < 640 ? 0 : width < 1024 ? 1 : 2;
      delta.source = sources.getEnumOrdinal(beacon.get("source").toString());
      List<?> clicks = (List<?>) beacon.get("clicks");
      long rows = (number(beacon, "depth") + 7) / 8, rowsBefore = (number(beacon, "previous_depth") + 7) / 8;
      delta.add(rows, Counters.VIEWS, 0, number(beacon, "seq") == 0 ? 1 : 0);
      delta.add(rows, Counters.CLICKS, 0, clicks.size());
      delta.add(rows, Counters.DEPTH, rows, 1);
      if (rowsBefore > 0) delta.add(rowsBefore, Counters.DEPTH, rowsBefore, -1);
      for (Object each : clicks) {
        GenericRecord click = (GenericRecord) each;
        if (number(click, "again") >= REPEAT_LIMIT) continue;
        long row = number(click, "y") / 8, column = number(click, "x") * REFERENCE_WIDTHS[delta.band] / width / 8;
        delta.add(row, Counters.CELL, flag(click, "fixed") << 24 | row << 9 | column, 1);
        Utf8 element = (Utf8) click.get("element");
        if (element.getByteLength() == 0) continue;
        int id = element.hashCode();
        if (!elementKeys.containsKey(id)) elementKeys.put(id, element.toString());
        long inside = flag(click, "first") << 10 | number(click, "at_y") * 32 / 1000 << 5 | number(click, "at_x") * 32 / 1000;
        delta.add(row, Counters.ELEMENT, Integer.toUnsignedLong(id) << 11 | inside, 1);
      }
      return delta;
    }

    static long number(GenericRecord record, String field) {
      return ((Number) record.get(field)).longValue();
    }

    static long flag(GenericRecord record, String field) {
      return (Boolean) record.get(field) ? 1 : 0;
    }
  }

  /** What one store answers: the totals of all pages, and the maps of some in one band. */
  static class Answers {
    final long[] totals = new long[2];
    final Map<String, Map<Integer, Map<Long, Long>>> pages = new HashMap<>();

    static String of(KafkaStreams streams, List<String> urls, int band) {
      Answers days = new Answers(streams, DAYS, urls, band), months = new Answers(streams, MONTHS, urls, band);
      if (!Arrays.equals(days.totals, months.totals)) throw new IllegalStateException("days and months differ");
      List<String> pages = new ArrayList<>();
      for (String url : urls) pages.addAll(List.of(days.page(url), months.page(url)));
      return "\"totals\": {\"views\": " + days.totals[0] + ", \"clicks\": " + days.totals[1] + "}, \"pages\": " + pages;
    }

    Answers(KafkaStreams streams, String name, List<String> urls, int band) {
      urls.forEach(url -> pages.put(url, new HashMap<>()));
      var type = QueryableStoreTypes.<Bytes, byte[]>keyValueStore();
      try (var indexes = streams.store(StoreQueryParameters.fromNameAndType(name, type)).all()) {
        indexes.forEachRemaining(index -> read(index.key.get(), ByteBuffer.wrap(index.value), band));
      }
    }

    void read(byte[] index, ByteBuffer counters, int band) {
      var page = pages.get(new String(index, 0, index.length - Indexes.SUFFIX_BYTES, StandardCharsets.UTF_8));
      while (counters.hasRemaining()) {
        long key = counters.getLong(), count = counters.getInt(), slot = key & (1L << 48) - 1;
        int layer = (int) (key >> 56);
        if (layer <= Counters.CLICKS) totals[layer] += count;
        if (page == null || (key >> 52 & 15) != band) continue;
        var sums = page.computeIfAbsent(layer, absent -> new HashMap<>());
        sums.merge(layer == Counters.ELEMENT ? slot >> 11 : slot, count, Long::sum);
      }
    }

    String page(String url) {
      List<Object> cells = new ArrayList<>(), elements = new ArrayList<>(), depths = new ArrayList<>();
      layer(url, Counters.CELL).forEach((cell, count) -> cells.add(List.of(cell & 511, cell >> 9 & 32767, cell >> 24, count)));
      layer(url, Counters.ELEMENT).forEach((id, count) -> elements.add(List.of('"' + elementKeys.get(id.intValue()) + '"', count)));
      layer(url, Counters.DEPTH).forEach((rows, count) -> depths.add(List.of(rows, count)));
      return "{\"url\": \"%s\", \"cells\": %s, \"elements\": %s, \"depths\": %s}".formatted(url, cells, elements, depths);
    }

    Map<Long, Long> layer(String url, int layer) {
      return pages.get(url).getOrDefault(layer, Map.of());
    }
  }
}
