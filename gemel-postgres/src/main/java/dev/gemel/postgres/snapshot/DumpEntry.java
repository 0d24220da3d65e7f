package dev.gemel.postgres.snapshot;

import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One object of a dump: the statement that makes it, and those that adjust it.
 *
 * @param object its schema and name, as the dump's heading gives them
 * @param tablespace empty for the database's own
 */
record DumpEntry(TableName object, String owner, String tablespace, String accessMethod, List<Sentence> sentences) {
    private static final String NAME = "\"(?:[^\"]++|\"\")*+\"";
    private static final Pattern GEMELS = Pattern.compile(
            "CREATE (EVENT )?TRIGGER .* EXECUTE FUNCTION \"gemel\"\\." + NAME + "\\([^\"]*"
                    + "|COMMENT ON (EVENT )?TRIGGER \"gemel.*",
            Pattern.DOTALL);
    private static final Pattern SCHEMA = Pattern.compile("(SET SESSION AUTHORIZATION " + NAME
            + ")?((CREATE|ALTER|COMMENT ON) SCHEMA|(GRANT|REVOKE) [A-Z, ]+ ON SCHEMA) ");
    private static final Pattern PRIVILEGES =
            Pattern.compile("(GRANT|REVOKE|ALTER DEFAULT PRIVILEGES|SET SESSION AUTHORIZATION) ");
    private static final Pattern EVENT_TRIGGER = Pattern.compile("(CREATE|COMMENT ON) EVENT TRIGGER ");
    private static final Pattern INDEX = Pattern.compile("CREATE (UNIQUE )?INDEX |ALTER TABLE ONLY " + NAME + "\\."
            + NAME + "\\s+ADD CONSTRAINT " + NAME + " (PRIMARY KEY|UNIQUE|EXCLUDE) ");
    private static final Pattern WITH_EXPRESSIONS = Pattern.compile(
            "(CREATE (OR REPLACE |UNLOGGED |UNIQUE |MATERIALIZED )?(TABLE|VIEW|DOMAIN|INDEX|POLICY|RULE|STATISTICS)"
                    + "|ALTER (TABLE|DOMAIN)) ");
    private static final Pattern WITH_CONSTANTS = Pattern.compile(
            "CREATE (CONSTRAINT )?TRIGGER |CREATE FOREIGN TABLE |CREATE (FUNCTION|PROCEDURE) .* LANGUAGE \"(sql|plpgsql)\"",
            Pattern.DOTALL);
    private static final Pattern OWN_TYPE = Pattern.compile("::" + NAME + "\\.\"");
    private static final Pattern OWN_CALL = Pattern.compile("\"\\." + NAME + "\\(|OPERATOR\\(");
    private static final Pattern FOREIGN_KEY = Pattern.compile(
            "ALTER TABLE (ONLY )?" + NAME + "\\." + NAME + "\\s+ADD CONSTRAINT " + NAME + " FOREIGN KEY ");
    private static final Pattern QUALIFIED = Pattern.compile(" (?:ON|ONLY) (" + NAME + "\\." + NAME + ")");
    private static final Pattern ATTACH =
            Pattern.compile("ALTER TABLE ONLY " + NAME + "\\." + NAME + " ATTACH PARTITION ");

    /**
     * One statement.
     *
     * @param code the text with its string constants emptied, so that nothing in them passes for a keyword
     */
    record Sentence(String text, String code) {
        /**
         * Whether the server may call users' code while it runs this: it folds immutable functions, and checks the
         * constants of domains. With all names quoted, only users' functions and types carry a schema.
         */
        boolean mayRunUsersCode() {
            if (WITH_CONSTANTS.matcher(code).lookingAt()) {
                return OWN_TYPE.matcher(code).find();
            }
            return WITH_EXPRESSIONS.matcher(code).lookingAt()
                    && !FOREIGN_KEY.matcher(code).lookingAt()
                    && (ATTACH.matcher(code).lookingAt()
                            || OWN_TYPE.matcher(code).find()
                            || OWN_CALL.matcher(code).find());
        }

        boolean joinsParent() {
            return ATTACH.matcher(code).lookingAt() || code.contains("\nINHERITS (");
        }
    }

    boolean isGemels() {
        return GEMELS.matcher(head()).matches();
    }

    boolean isAboutSchema() {
        return sentences.stream()
                .anyMatch(sentence -> SCHEMA.matcher(sentence.code()).lookingAt());
    }

    boolean isPrivileges() {
        return PRIVILEGES.matcher(head()).lookingAt();
    }

    boolean isEventTrigger() {
        return EVENT_TRIGGER.matcher(head()).lookingAt();
    }

    boolean buildsIndex() {
        return INDEX.matcher(head()).lookingAt();
    }

    /** The quoted name of the table whose index it builds, if it builds one. */
    Optional<String> indexedTable() {
        Matcher table = QUALIFIED.matcher(head());
        return buildsIndex() && table.find() ? Optional.of(table.group(1)) : Optional.empty();
    }

    /** The same object with only some of its statements. */
    DumpEntry part(int from, int to) {
        return new DumpEntry(object, owner, tablespace, accessMethod, sentences.subList(from, to));
    }

    private String head() {
        return sentences.get(0).code();
    }
}
