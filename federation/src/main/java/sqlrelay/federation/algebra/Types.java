package sqlrelay.federation.algebra;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.type.AbstractSqlType;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;
import sqlrelay.federation.value.Type;

/** Carries PostgreSQL's types through Calcite, unchanged. */
public final class Types extends SqlTypeFactoryImpl {
    public static final Types FACTORY = new Types();

    private static final RelDataType BOOLEAN =
            FACTORY.createTypeWithNullability(FACTORY.createSqlType(SqlTypeName.BOOLEAN), true);

    private Types() {
        super(RelDataTypeSystem.DEFAULT);
    }

    public static RelDataType wrap(Type type) {
        return type.is(Type.Kind.BOOL) ? BOOLEAN : FACTORY.canonize(new Wrapper(type));
    }

    /** Calcite makes conditions of its own, and integers to stand in for columns that nothing reads. */
    public static Type unwrap(RelDataType type) {
        return type instanceof Wrapper wrapper
                ? wrapper.type
                : type.getSqlTypeName() == SqlTypeName.BOOLEAN ? Type.BOOL : Type.INT8;
    }

    public static List<Type> of(RelNode rel) {
        return rel.getRowType().getFieldList().stream()
                .map(field -> unwrap(field.getType()))
                .toList();
    }

    public static RelDataType row(List<Type> types) {
        RelDataTypeFactory.Builder row = FACTORY.builder();
        for (Type type : types) {
            row.add("c" + row.getFieldCount(), wrap(type));
        }
        return row.build();
    }

    @Override
    public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
        return type instanceof Wrapper ? type : super.createTypeWithNullability(type, nullable);
    }

    /** The binder has already given all branches of a union the same types. */
    @Override
    public @Nullable RelDataType leastRestrictive(List<RelDataType> types, SqlTypeMappingRule rule) {
        return types.get(0) instanceof Wrapper ? types.get(0) : super.leastRestrictive(types, rule);
    }

    private static final class Wrapper extends AbstractSqlType {
        private static final long serialVersionUID = 1L;

        private final transient Type type;

        Wrapper(Type type) {
            super(SqlTypeName.OTHER, true, null);
            this.type = type;
            computeDigest();
        }

        @Override
        protected void generateTypeString(StringBuilder text, boolean withDetail) {
            text.append(type);
        }
    }
}
