package dev.gemel.core.verify;

import dev.gemel.core.change.Row;
import dev.gemel.core.error.GemelException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keeps any number of keys for later, in a temporary file that only its owner can read. */
final class KeySpool implements AutoCloseable {
    private static final int BATCH_KEYS = 5_000;
    private static final long BATCH_BYTES = 2 << 20;
    private static final int NULL = -1;

    private final FileChannel file;
    private final DataOutputStream out;
    private long count;

    KeySpool() {
        try {
            file = FileChannel.open(
                    Files.createTempFile("gemel-keys", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    }

    void add(Row key) {
        try {
            out.writeInt(key.size());
            for (int i = 0; i < key.size(); i++) {
                byte[] value = key.value(i);
                out.writeInt(value == null ? NULL : value.length);
                if (value != null) {
                    out.write(value);
                }
            }
            count++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void forEachBatch(Consumer<List<Row>> batches) {
        try {
            out.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
            for (long left = count; left > 0; ) {
                List<Row> batch = new ArrayList<>();
                for (long bytes = 0; left > 0 && bytes < BATCH_BYTES && batch.size() < BATCH_KEYS; left--) {
                    Row key = read(in);
                    batch.add(key);
                    bytes += key.weightBytes();
                }
                batches.accept(batch);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static Row read(DataInputStream in) throws IOException {
        byte[][] values = new byte[in.readInt()][];
        for (int i = 0; i < values.length; i++) {
            int length = in.readInt();
            values[i] = length == NULL ? null : in.readNBytes(length);
        }
        return new Row(values);
    }

    private static GemelException failure(IOException cause) {
        return new GemelException(
                GemelException.Kind.UNAVAILABLE,
                "cannot keep differing keys in " + System.getProperty("java.io.tmpdir") + ": " + cause,
                "Make room there, or name another folder with -Djava.io.tmpdir in JAVA_OPTS.",
                cause);
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
