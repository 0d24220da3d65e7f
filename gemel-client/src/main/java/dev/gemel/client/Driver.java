package dev.gemel.client;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The two things that JDBC lacks and pgjdbc has. Reflection leaves the driver's version to the application. */
record Driver(Object connection, Method transactionState, Method notifications) {
    /** Empty for another driver. */
    static Optional<Driver> of(Connection connection) throws SQLException {
        try {
            Class<?> base = Class.forName(
                    "org.postgresql.core.BaseConnection",
                    false,
                    connection.unwrap(Connection.class).getClass().getClassLoader());
            return connection.isWrapperFor(base)
                    ? Optional.of(new Driver(
                            connection.unwrap(base),
                            base.getMethod("getTransactionState"),
                            base.getMethod("getNotifications", int.class)))
                    : Optional.empty();
        } catch (ReflectiveOperationException e) {
            return Optional.empty();
        }
    }

    boolean isInTransaction() throws SQLException {
        return !String.valueOf(invoke(transactionState)).equals("IDLE");
    }

    boolean isNotifiedWithin(long millis) throws SQLException {
        return invoke(notifications, (int) Math.max(1, millis)) instanceof Object[] heard && heard.length > 0;
    }

    private Object invoke(Method method, Object... arguments) throws SQLException {
        try {
            return method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new SQLException(e);
        }
    }
}
