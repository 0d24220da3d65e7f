package dev.gemel.postgres.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.core.error.GemelException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a libpq URI, a JDBC URL or {@code keyword=value} pairs into libpq's keywords. Its errors never quote the text,
 * since a password with a stray delimiter can end up in any part of it.
 */
final class ConnectionString {
    private static final Pattern SCHEME = Pattern.compile("(?is)(jdbc:postgresql:(?://)?|postgres(?:ql)?://)(.*)");
    private static final Pattern HOST = Pattern.compile("(?:\\[([^\\]]+)]|([^:\\[\\]]*))(?::(\\d*))?");
    private static final Pattern QUERY = Pattern.compile("\\?(\\w+)=");
    private static final Pattern PAIR =
            Pattern.compile("\\G\\s*(\\w+)\\s*=\\s*(?:'((?:[^'\\\\]++|\\\\.)*+)'|((?!')(?:[^\\s\\\\]++|\\\\.)*+))");
    private static final String ENCODE =
            "Percent-encode special characters in the user, the password and the database: "
                    + "@ as %40, / as %2F, : as %3A, ? as %3F, & as %26 and % as %25.";

    private final String node;
    private final Map<String, String> found = new LinkedHashMap<>();
    private boolean jdbc;

    private ConnectionString(String node) {
        this.node = node;
    }

    static Map<String, String> parse(String node, String text) {
        ConnectionString parser = new ConnectionString(node);
        Matcher scheme = SCHEME.matcher(text.strip());
        if (scheme.matches()) {
            parser.jdbc = scheme.group(1).toLowerCase(Locale.ROOT).startsWith("jdbc");
            parser.url(scheme.group(1).endsWith("//") ? scheme.group(2) : "/" + scheme.group(2));
        } else {
            parser.pairs(text.strip());
        }
        return parser.found;
    }

    private void pairs(String text) {
        int end = 0;
        for (Matcher pair = PAIR.matcher(text); pair.find(); end = pair.end()) {
            String value = pair.group(2) == null ? pair.group(3) : pair.group(2);
            parameter(pair.group(1), value.replaceAll("\\\\(.)", "$1"));
        }
        if (end == 0 || end < text.length()) {
            throw invalid("is not one of PostgreSQL's", "Write it as postgresql://user:password@host:port/database.");
        }
    }

    private void url(String text) {
        int credentials = text.lastIndexOf('@', endOfAuthority(text));
        if (credentials >= 0) {
            String[] parts = text.substring(0, credentials).split(":", 2);
            put("user", decode(parts[0], false));
            put("password", parts.length > 1 ? decode(parts[1], false) : "");
        }
        String[] query = text.substring(credentials + 1).split("\\?", 2);
        String[] path = query[0].split("/", 2);
        if (query[0].contains("@")) {
            throw invalid("has an @ after its host", ENCODE);
        }
        hosts(path[0]);
        put("dbname", path.length > 1 ? decode(path[1], jdbc) : "");
        for (String parameter : query.length > 1 ? query[1].split("&", -1) : new String[0]) {
            String[] pair = parameter.split("=", 2);
            if (pair.length == 2) {
                parameter(decode(pair[0], jdbc), decode(pair[1], jdbc));
            } else if (jdbc && parameter.equals("ssl")) {
                parameter("ssl", "true");
            } else if (!parameter.isEmpty()) {
                throw invalid("has a parameter with no value", ENCODE);
            }
        }
    }

    /** As in libpq, a password may hold a plain question mark. */
    private int endOfAuthority(String text) {
        int end = text.contains("/") ? text.indexOf('/') : text.length();
        Matcher query = QUERY.matcher(text).region(0, end);
        return query.find() && (jdbc || Keywords.isKnown(query.group(1))) ? query.start() : end;
    }

    private void hosts(String list) {
        List<String> hosts = new ArrayList<>();
        List<String> ports = new ArrayList<>();
        for (String entry : list.split(",", -1)) {
            Matcher host = HOST.matcher(entry);
            if (!host.matches()) {
                throw invalid(
                        "has a host or a port that cannot be read",
                        "Write host:port, and an IPv6 address in brackets, as [::1]:5432. " + ENCODE);
            }
            hosts.add(decode(host.group(1) == null ? host.group(2) : host.group(1), false));
            ports.add(Objects.requireNonNullElse(host.group(3), ""));
        }
        put("host", String.join(",", hosts));
        put("port", String.join("", ports).isEmpty() ? "" : String.join(",", ports));
    }

    private void parameter(String key, String value) {
        if (key.equals("ssl")) {
            // The same words ask libpq for encryption, and the JDBC driver for a verified server too.
            if (Boolean.parseBoolean(value)) {
                found.putIfAbsent("sslmode", jdbc ? "verify-full" : "require");
            }
        } else if (Keywords.isKnown(key)) {
            put(key, value);
        } else if (jdbc) {
            driverParameter(key, value);
        } else {
            boolean safeToQuote = key.matches("\\w+")
                    && !value.contains("@")
                    && !found.containsKey("password")
                    && !found.containsKey("sslpassword");
            throw invalid(
                    "has " + (safeToQuote ? "the parameter " + key + ", which" : "a parameter that")
                            + " libpq does not know",
                    "Correct or remove it. " + ENCODE);
        }
    }

    /** The driver's other parameters tune an application's statements, and must not change Gemel's. */
    private void driverParameter(String key, String value) {
        switch (key) {
            case "connectTimeout", "loginTimeout" -> put("connect_timeout", value);
            case "channelBinding" -> put("channel_binding", value);
            case "gssEncMode" -> put("gssencmode", value.equals("allow") ? "disable" : value);
            case "kerberosServerName" -> put("krbsrvname", value);
            case "requireAuth" -> put("require_auth", value);
            case "sslNegotiation" -> put("sslnegotiation", value);
            case "sslfactory" -> {
                if (value.endsWith(".NonValidatingFactory")) {
                    put("sslmode", "require");
                } else if (value.endsWith(".DefaultJavaSSLFactory")) {
                    put("sslrootcert", "system");
                } else if (!value.endsWith(".LibPQFactory")) {
                    throw invalid(
                            "names an sslfactory that Gemel does not have",
                            "Use sslmode, sslrootcert, sslcert and sslkey.");
                }
            }
            case "socketFactory", "authenticationPluginClassName" ->
                throw invalid(
                        "sets " + key + ", and Gemel loads no plug-ins",
                        "Connect by host and port, or through a local proxy.");
            default -> {}
        }
    }

    private void put(String key, String value) {
        if (!value.isEmpty()) {
            found.put(key, value);
        }
    }

    private String decode(String text, boolean plusIsSpace) {
        byte[] bytes = (plusIsSpace ? text.replace('+', ' ') : text).getBytes(UTF_8);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream();
        for (int i = 0; i < bytes.length; i++) {
            int next = bytes[i];
            if (next == '%') {
                if (i + 2 >= bytes.length
                        || !HexFormat.isHexDigit(bytes[i + 1])
                        || !HexFormat.isHexDigit(bytes[i + 2])) {
                    throw invalid("has a % that two hexadecimal digits do not follow", ENCODE);
                }
                next = HexFormat.fromHexDigit(bytes[i + 1]) * 16 + HexFormat.fromHexDigit(bytes[i + 2]);
                i += 2;
            }
            if (next == 0) {
                throw invalid("holds a zero byte", "Remove the %00.");
            }
            decoded.write(next);
        }
        return decoded.toString(UTF_8);
    }

    private GemelException invalid(String fault, String remedy) {
        return new GemelException(GemelException.Kind.USAGE, "node " + node + ": its URL " + fault, remedy);
    }
}
