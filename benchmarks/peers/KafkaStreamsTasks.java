import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.*;
import org.apache.avro.io.*;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.*;

/**
 * The one path that the benchmark takes, on Kafka Streams with exactly_once_v2: the Processor API, cached in-memory
 * stores and one thread. It writes the same public records, state and history, but validates nothing and has no timers.
 */
public class KafkaStreamsTasks implements Processor<byte[], byte[], byte[], byte[]> {
    static final String PREFIX = System.getenv("TASKYARD_TOPIC_PREFIX");
    static final int PARTITIONS = Integer.parseInt(System.getenv("TASKYARD_PARTITIONS"));
    static final ObjectMapper JSON = new ObjectMapper();
    static final Map<String, String> MOVES = Map.of("EXECUTING", "060", "PICKED", "061", "FINISHED", "067");
    static final Map<String, String> DTO = Map.of(
        "taskType", "acsTaskType", "startDeviceCode", "pointCode1", "nextDeviceCode", "pointCode2",
        "startDeviceCode2", "pointCode3", "nextDeviceCode2", "pointCode4", "vehicleCode", "vehicleCode",
        "vehicleCode2", "vehicleCode2", "priority", "priority", "productArea", "productArea", "agvSystemType", "agvSystemType");

    /** A schema with its single-object header, reader and writer. */
    static class Kind {
        final Schema schema;
        final long fingerprint;
        final byte[] header;
        final GenericDatumReader<GenericRecord> reader;
        final GenericDatumWriter<GenericRecord> writer;
        final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        BinaryEncoder encoder;
        BinaryDecoder decoder;

        Kind(Schema schema) {
            this.schema = schema;
            fingerprint = SchemaNormalization.parsingFingerprint64(schema);
            header = ByteBuffer.allocate(10).order(ByteOrder.LITTLE_ENDIAN).putShort((short) 0x01C3).putLong(fingerprint).array();
            reader = new GenericDatumReader<>(schema);
            writer = new GenericDatumWriter<>(schema);
        }

        GenericRecord make(Object... namesAndValues) {
            var record = new GenericData.Record(schema);
            for (int at = 0; at < namesAndValues.length; at += 2) record.put((String) namesAndValues[at], namesAndValues[at + 1]);
            return record;
        }

        GenericRecord read(byte[] value) throws IOException {
            return reader.read(null, decoder = DecoderFactory.get().binaryDecoder(value, 10, value.length - 10, decoder));
        }

        byte[] write(GenericRecord record) throws IOException {
            buffer.reset();
            buffer.write(header);
            writer.write(record, encoder = EncoderFactory.get().binaryEncoder(buffer, encoder));
            encoder.flush();
            return buffer.toByteArray();
        }
    }

    static final Map<Long, Kind> KINDS = new HashMap<>();
    static final Kind CREATE = load("CreateTask"), RESULT = load("AcsResult"), FEEDBACK = load("AcsFeedback"),
        CALLBACK = load("CallbackResult"), REPLY = load("TaskReply"), COMMAND = load("AcsCommand"), EVENT = load("TaskEvent");
    static final Kind TASK = new Kind(SchemaBuilder.record("Task").fields()
        .requiredLong("taskId").requiredString("status").requiredInt("sequence").requiredLong("createTime")
        .requiredLong("updateTime").requiredLong("deadline").requiredString("externalTaskNo").requiredString("resultParam")
        .name("request").type(CREATE.schema).noDefault().endRecord());
    static final Kind HISTORY = new Kind(SchemaBuilder.record("History").fields()
        .requiredString("input").requiredString("oldStatus").requiredString("payload").requiredBytes("task").endRecord());

    static Kind load(String name) {
        try {
            var kind = new Kind(new Schema.Parser().parse(Path.of(System.getenv("AVSC_DIR"), name + ".avsc").toFile()));
            KINDS.put(kind.fingerprint, kind);
            return kind;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    ProcessorContext<byte[], byte[]> context;
    KeyValueStore<byte[], byte[]> tasks, businessKeys;
    long lastId, now;

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        this.context = context;
        tasks = context.getStateStore("tasks");
        businessKeys = context.getStateStore("business-keys");
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        try {
            now = context.currentSystemTimeMs();
            Kind kind = KINDS.get(ByteBuffer.wrap(record.value()).order(ByteOrder.LITTLE_ENDIAN).getLong(2));
            GenericRecord input = kind.read(record.value());
            if (kind == CREATE) create(record.key(), input);
            else advance(record.key(), kind, input);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    void create(byte[] businessKey, GenericRecord request) throws IOException {
        if (businessKeys.get(businessKey) != null) return;
        long id = Math.max(lastId + 1, now * 1000);
        while (Utils.toPositive(Utils.murmur2(bytes(id))) % PARTITIONS != context.taskId().partition()) id++;
        byte[] key = bytes(lastId = id);
        businessKeys.put(businessKey, key);
        GenericRecord task = TASK.make("taskId", id, "status", "", "sequence", 0, "createTime", now,
            "externalTaskNo", "", "resultParam", "", "request", request);
        ObjectNode dto = JSON.createObjectNode().put("taskId", Long.toString(id)).put("taskCode", "TT" + id);
        DTO.forEach((name, field) -> dto.put(name, request.get(field).toString()));
        dto.putRawValue("interactionJson", requestParam(request));
        send("acs-commands", key, COMMAND.write(COMMAND.make("taskId", id, "call", "ISSUE", "attempt", 1L, "acs", "default",
            "expiresAt", now + 20_000, "externalTaskNo", "", "body", JSON.writeValueAsString(dto))));
        save(key, task, "045", "create", "");
        reply(task, "create", request.get("requestId"));
    }

    void advance(byte[] key, Kind kind, GenericRecord input) throws IOException {
        GenericRecord task = TASK.read(tasks.get(key));
        if (kind == RESULT) {
            task.put("externalTaskNo", input.get("externalTaskNo"));
            save(key, task, "050", "issue-result", "");
        } else if (kind == FEEDBACK) {
            String status = input.get("status").toString();
            String json = JSON.writeValueAsString(JSON.createObjectNode().put("taskId", (long) input.get("taskId"))
                .put("status", status).put("eventId", input.get("eventId").toString()));
            task.put("resultParam", json);
            save(key, task, MOVES.get(status), "feedback", json);
            if (status.equals("FINISHED")) publish(task);
        } else if (kind == CALLBACK) {
            save(key, task, "070", "callback", "");
            reply(task, "callback", input.get("requestId"));
        }
    }

    void save(byte[] key, GenericRecord task, String status, String input, String payload) throws IOException {
        Object old = task.get("status");
        task.put("status", status);
        task.put("sequence", (int) task.get("sequence") + 1);
        task.put("updateTime", now);
        task.put("deadline", now + 600_000);
        byte[] row = TASK.write(task);
        tasks.put(key, row);
        send("history", key, HISTORY.write(HISTORY.make("input", input, "oldStatus", old, "payload", payload, "task", ByteBuffer.wrap(row))));
    }

    void publish(GenericRecord task) throws IOException {
        var request = (GenericRecord) task.get("request");
        Object id = task.get("taskId");
        ObjectNode payload = JSON.createObjectNode().putNull("feedback").put("pickedUp", true)
            .put("externalTaskNo", task.get("externalTaskNo").toString()).putRawValue("requestParam", requestParam(request));
        byte[] owner = bytes(request.get("ownerService"));
        byte[] event = EVENT.write(EVENT.make("eventId", "EV" + id, "eventType", "TASK_FINISHED", "taskId", id, "taskCode", "TT" + id,
            "ownerService", request.get("ownerService"), "bizType", request.get("bizType"), "bizId", request.get("bizId"),
            "handleCode", request.get("handleCode"), "payload", JSON.writeValueAsString(payload)));
        context.forward(new Record<>(owner, event, now, new RecordHeaders().add("tag", owner)), "events");
    }

    void reply(GenericRecord task, String action, Object requestId) throws IOException {
        var request = (GenericRecord) task.get("request");
        send("replies", bytes(request.get("ownerService")), REPLY.write(REPLY.make("requestId", requestId, "action", action,
            "code", 0L, "msg", "", "taskId", task.get("taskId"), "taskCode", "TT" + task.get("taskId"), "taskStatus", task.get("status"),
            "ownerService", request.get("ownerService"), "bizType", request.get("bizType"), "bizId", request.get("bizId"))));
    }

    void send(String sink, byte[] key, byte[] value) {
        context.forward(new Record<>(key, value, now), sink);
    }

    static RawValue requestParam(GenericRecord request) {
        String json = request.get("requestParam").toString();
        return new RawValue(json.isEmpty() ? "{}" : json);
    }

    static byte[] bytes(Object value) {
        return value.toString().getBytes(StandardCharsets.UTF_8);
    }

    public static void main(String[] arguments) {
        var topology = new Topology()
            .addSource("inputs", PREFIX + "transport.creations", PREFIX + "transport.feedback", PREFIX + "transport.callbacks")
            .addProcessor("transport", KafkaStreamsTasks::new, "inputs")
            .addSink("events", PREFIX + "TASK_EVENT_TOPIC", "transport");
        for (String name : List.of("replies", "acs-commands", "history")) topology.addSink(name, PREFIX + "transport." + name, "transport");
        for (String name : List.of("tasks", "business-keys")) {
            var store = Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.ByteArray(), Serdes.ByteArray());
            topology.addStateStore(store.withCachingEnabled(), "transport");
        }
        int commitMs = (int) (1000 * Double.parseDouble(System.getenv("COMMIT_SECONDS")));
        var config = new Properties();
        config.put("application.id", PREFIX + "streams");
        config.put("bootstrap.servers", System.getenv("TASKYARD_KAFKA_BROKERS"));
        config.put("processing.guarantee", "exactly_once_v2");
        config.put("default.key.serde", Serdes.ByteArraySerde.class);
        config.put("default.value.serde", Serdes.ByteArraySerde.class);
        config.put("state.dir", "state");
        config.put("commit.interval.ms", commitMs);
        config.put("poll.ms", Math.max(1, Math.min(commitMs, 50)));
        config.put("max.task.idle.ms", -1);
        config.put("statestore.cache.max.bytes", 64 << 20);
        config.put("consumer.max.poll.records", 2000);
        config.put("producer.batch.size", 256 << 10);
        config.put("producer.linger.ms", Math.min(50, commitMs / 10));
        config.put("producer.retry.backoff.ms", 1);
        new KafkaStreams(topology, config).start();
    }
}
