package dev.gemel.postgres.connect;

import java.net.InetAddress;
import java.net.UnknownHostException;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSession;
import org.postgresql.ssl.PGjdbcHostnameVerifier;

/**
 * The host check of {@code verify-full}. The driver's own compares addresses as text, and Java spells a certificate's
 * IPv6 address out in full. The driver makes this class by its name.
 */
public final class HostNames implements HostnameVerifier {
    @Override
    public boolean verify(String host, SSLSession session) {
        return PGjdbcHostnameVerifier.INSTANCE.verify(host, session)
                || (host.contains(":") && verifyAddress(host, session));
    }

    private static boolean verifyAddress(String host, SSLSession session) {
        try {
            // The brackets rule out a name look-up.
            return PGjdbcHostnameVerifier.INSTANCE.verify(
                    InetAddress.getByName("[" + host + "]").getHostAddress(), session);
        } catch (UnknownHostException notAnAddress) {
            return false;
        }
    }
}
