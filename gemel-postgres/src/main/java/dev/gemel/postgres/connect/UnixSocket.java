package dev.gemel.postgres.connect;

import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;

/** The streams of a Unix-domain socket. Java has only channels for those, whose reads cannot time out. */
final class UnixSocket implements Closeable {
    private final SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    private final Selector readable = Selector.open();
    private final Selector writable = Selector.open();

    UnixSocket() throws IOException {}

    /** Connects; unless {@code owner} is empty, only to a server that runs as that user. */
    void connect(Path file, String owner) throws IOException {
        channel.connect(UnixDomainSocketAddress.of(file));
        if (!owner.isEmpty()
                && !channel.getOption(ExtendedSocketOptions.SO_PEERCRED)
                        .user()
                        .getName()
                        .equals(owner)) {
            throw new SocketException("the server does not run as " + owner + ", which requirepeer demands");
        }
        channel.configureBlocking(false);
        channel.register(readable, SelectionKey.OP_READ);
        channel.register(writable, SelectionKey.OP_WRITE);
    }

    /** A time-out of zero waits for ever. */
    int read(ByteBuffer buffer, int timeoutMillis) throws IOException {
        long start = System.nanoTime();
        int count;
        while ((count = channel.read(buffer)) == 0 && buffer.hasRemaining()) {
            long left =
                    timeoutMillis - Duration.ofNanos(System.nanoTime() - start).toMillis();
            if (timeoutMillis > 0 && left <= 0) {
                throw new SocketTimeoutException("Read timed out");
            }
            waitUntil(readable, timeoutMillis > 0 ? left : 0);
        }
        return count;
    }

    void write(ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (channel.write(buffer) == 0) {
                waitUntil(writable, 0);
            }
        }
    }

    /** Like a TCP socket, this ignores interrupts, which would make a selector spin. */
    private static void waitUntil(Selector selector, long millis) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            selector.select(ready -> {}, millis);
        } catch (ClosedSelectorException e) {
            throw new SocketException("Socket closed");
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (readable;
                writable) {
            channel.close();
        }
    }
}
