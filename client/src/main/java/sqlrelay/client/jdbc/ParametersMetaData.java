package sqlrelay.client.jdbc;

import java.sql.ParameterMetaData;
import java.sql.SQLException;
import java.util.List;
import sqlrelay.core.ValueType;

/** A statement's parameters, as the database infers them. */
final class ParametersMetaData implements ParameterMetaData, Unwrapping {
    private final List<ValueType> types;

    ParametersMetaData(List<ValueType> types) {
        this.types = types;
    }

    @Override
    public int getParameterCount() {
        return types.size();
    }

    @Override
    public int getParameterType(int parameter) throws SQLException {
        return at(parameter).jdbcCode();
    }

    @Override
    public String getParameterTypeName(int parameter) throws SQLException {
        return at(parameter).name();
    }

    @Override
    public String getParameterClassName(int parameter) throws SQLException {
        return ToJava.usualClass(at(parameter)).getName();
    }

    @Override
    public boolean isSigned(int parameter) throws SQLException {
        return at(parameter).isNumber();
    }

    @Override
    public int isNullable(int parameter) {
        return parameterNullableUnknown;
    }

    @Override
    public int getPrecision(int parameter) {
        return 0;
    }

    @Override
    public int getScale(int parameter) {
        return 0;
    }

    @Override
    public int getParameterMode(int parameter) {
        return parameterModeUnknown;
    }

    private ValueType at(int parameter) throws SQLException {
        return types.get(SqlErrors.index("parameter", parameter, types.size()));
    }
}
