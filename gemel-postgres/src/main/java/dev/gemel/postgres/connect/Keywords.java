package dev.gemel.postgres.connect;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** libpq's connection keywords, and the environment variables that stand in for them. */
final class Keywords {
    static final Map<String, String> VARIABLES = Map.ofEntries(
            Map.entry("host", "PGHOST"),
            Map.entry("hostaddr", "PGHOSTADDR"),
            Map.entry("port", "PGPORT"),
            Map.entry("dbname", "PGDATABASE"),
            Map.entry("user", "PGUSER"),
            Map.entry("password", "PGPASSWORD"),
            Map.entry("passfile", "PGPASSFILE"),
            Map.entry("options", "PGOPTIONS"),
            Map.entry("connect_timeout", "PGCONNECT_TIMEOUT"),
            Map.entry("channel_binding", "PGCHANNELBINDING"),
            Map.entry("require_auth", "PGREQUIREAUTH"),
            Map.entry("requirepeer", "PGREQUIREPEER"),
            Map.entry("sslmode", "PGSSLMODE"),
            Map.entry("sslnegotiation", "PGSSLNEGOTIATION"),
            Map.entry("sslcert", "PGSSLCERT"),
            Map.entry("sslkey", "PGSSLKEY"),
            Map.entry("sslcertmode", "PGSSLCERTMODE"),
            Map.entry("sslrootcert", "PGSSLROOTCERT"),
            Map.entry("sslcrl", "PGSSLCRL"),
            Map.entry("sslcrldir", "PGSSLCRLDIR"),
            Map.entry("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
            Map.entry("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
            Map.entry("gssencmode", "PGGSSENCMODE"),
            Map.entry("krbsrvname", "PGKRBSRVNAME"));

    /** The values of the keywords that have only a few. */
    static final Map<String, List<String>> CHOICES = Map.of(
            "sslmode", List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
            "sslnegotiation", List.of("postgres", "direct"),
            "sslcertmode", List.of("disable", "allow", "require"),
            "ssl_min_protocol_version", Tls.PROTOCOLS,
            "ssl_max_protocol_version", Tls.PROTOCOLS,
            "channel_binding", List.of("disable", "prefer", "require"),
            "gssencmode", List.of("disable", "prefer", "require"));

    private static final Set<String> WITHOUT_VARIABLE = Set.of("service", "sslpassword");

    /** Accepted, so that an application's URL can be pasted; these are Gemel's to choose. */
    private static final Set<String> IGNORED = Set.of(
            "application_name",
            "fallback_application_name",
            "client_encoding",
            "keepalives",
            "keepalives_idle",
            "keepalives_interval",
            "keepalives_count",
            "tcp_user_timeout",
            "replication",
            "target_session_attrs",
            "load_balance_hosts",
            "sslcompression",
            "sslsni",
            "gsslib",
            "gssdelegation",
            "min_protocol_version",
            "max_protocol_version");

    private Keywords() {}

    static boolean isKnown(String keyword) {
        return VARIABLES.containsKey(keyword) || WITHOUT_VARIABLE.contains(keyword) || IGNORED.contains(keyword);
    }
}
