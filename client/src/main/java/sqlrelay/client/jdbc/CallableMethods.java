package sqlrelay.client.jdbc;

import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLType;
import org.jspecify.annotations.Nullable;

/** A {@link CallableStatement}'s getters are a result set's, over its outputs; the rest is a prepared statement's. */
final class CallableMethods extends ByName {
    private final JdbcCall call;

    private CallableMethods(JdbcCall call) {
        this.call = call;
    }

    static CallableStatement of(JdbcCall call) {
        CallableStatement statement = new CallableMethods(call).as(CallableStatement.class);
        call.visibleAs = statement;
        return statement;
    }

    @Override
    @Nullable
    Object answer(Method method, @Nullable Object[] arguments) throws SQLException {
        String name = method.getName();
        if (method.getDeclaringClass() != CallableStatement.class) {
            return forward(call, PreparedStatement.class, name, method.getParameterTypes(), arguments);
        }
        if (name.equals("wasNull")) {
            return call.outputs().wasNull();
        }
        if (!(arguments[0] instanceof Integer parameter)) {
            throw SqlErrors.unsupported("a call's parameters by name; give their positions");
        }
        if (name.equals("registerOutParameter")) {
            call.register(
                    parameter,
                    arguments[1] instanceof SQLType type ? type.getVendorTypeNumber() : (Integer) arguments[1]);
            return null;
        }
        call.checkRegistered(parameter);
        if (name.equals("getObject") && call.isCursor(parameter)) {
            return call.openCursor(parameter);
        }
        return forward(call.outputs(), ResultSet.class, name, method.getParameterTypes(), arguments);
    }
}
