package dev.gemel.postgres.connect;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Properties;
import javax.net.SocketFactory;

/** Hands the driver its sockets. The driver makes this class by its name, and uses only the first method. */
public final class Sockets extends SocketFactory {
    private final Dial dial;

    public Sockets(Properties dial) {
        this.dial = (Dial) dial;
    }

    @Override
    public Socket createSocket() throws IOException {
        return dial.openSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket();
    }
}
