package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.sqlrclient.Message.Bind;
import sqlrelay.daemons.frontend.sqlrclient.Message.Binds;
import sqlrelay.daemons.session.Request;

/**
 * How a request's binds become the parameters of its SQL. Binds are counted through the inputs, the outputs and the
 * in/outs, in that order. An output that has no placeholder of its own takes its value from the first row, as those of
 * Firebird's procedures do.
 */
final class Binding {
    private static final int MOST_SCALE = 340;
    private static final double PLAIN_BELOW = 1e19;

    private final Database database;
    private final int inputCount;
    private final int outputCount;
    private final List<String> names = new ArrayList<>();
    private final BoundSql bound;

    /** For each parameter, its bind. */
    private final int[] sources;

    Binding(String sql, Binds binds, Profile profile, LexicalRules rules) {
        database = profile.database();
        inputCount = binds.inputs().size();
        outputCount = binds.outputs().size();
        Map<String, Integer> offered = new LinkedHashMap<>();
        for (List<Bind> list : List.of(binds.inputs(), binds.outputs(), binds.inOuts())) {
            Set<String> seen = new HashSet<>();
            for (Bind bind : list) {
                String name = withoutMark(bind.name());
                Integer earlier = offered.putIfAbsent(name, names.size());
                if (!seen.add(name) || (earlier != null && names.size() >= inputCount + outputCount)) {
                    throw Errors.of(
                            ErrorCode.DUPLICATE_BIND_NAME,
                            ErrorKind.INVALID_INPUT,
                            "bind variable \"" + name + "\" is bound twice",
                            "Bind each name once.");
                }
                names.add(bind.name());
            }
        }
        bound = rewrite(sql, List.copyOf(offered.keySet()), profile, rules);
        List<Integer> offeredBinds = List.copyOf(offered.values());
        sources = new int[bound.parameterCount()];
        boolean[] used = new boolean[names.size()];
        for (int parameter = 0; parameter < sources.length; parameter++) {
            sources[parameter] = offeredBinds.get(bound.bindOf(parameter));
            used[sources[parameter]] = true;
        }
        for (int bind = 0; bind < used.length; bind++) {
            if (!used[bind] && direction(binds, bind) != Request.Direction.OUT) {
                throw Errors.of(
                        ErrorCode.INVALID_BIND_NAME,
                        ErrorKind.INVALID_INPUT,
                        "the SQL has no placeholder for bind variable \"" + names.get(bind) + "\"",
                        "Check its name, or have the client validate its binds.");
            }
        }
    }

    boolean fits(Binds binds) {
        if (binds.inputs().size() != inputCount
                || binds.outputs().size() != outputCount
                || inputCount + outputCount + binds.inOuts().size() != names.size()) {
            return false;
        }
        for (int bind = 0; bind < names.size(); bind++) {
            if (!bind(binds, bind).name().equals(names.get(bind))) {
                return false;
            }
        }
        return true;
    }

    Request request(Binds binds, boolean wantsGeneratedKeys) {
        List<Request.Parameter> parameters = new ArrayList<>(sources.length);
        for (int source : sources) {
            parameters.add(new Request.Parameter(direction(binds, source), value(bind(binds, source))));
        }
        return new Request(bound.sql(), parameters, wantsGeneratedKeys);
    }

    /** The binds that the database answers, in the order of their parameters: the cursors, or else the values. */
    List<Bind> outputs(Binds binds, boolean cursors) {
        return IntStream.of(sources)
                .filter(source -> source >= inputCount)
                .mapToObj(source -> bind(binds, source))
                .filter(bind -> (bind.type() == BindType.CURSOR) == cursors)
                .toList();
    }

    RelayError locate(RelayError error) {
        return bound.locate(error);
    }

    private static BoundSql rewrite(String sql, List<String> offered, Profile profile, LexicalRules rules) {
        try {
            return BoundSql.of(sql, offered, rules, profile.database().placeholders(), profile.placeholderMarks());
        } catch (RelayError unbound) {
            throw unbound.withCodes(unbound.sqlState(), ErrorCode.INVALID_BIND_NAME);
        }
    }

    private static String withoutMark(String name) {
        return !name.isEmpty() && BoundSql.ALL_MARKS.indexOf(name.charAt(0)) >= 0 ? name.substring(1) : name;
    }

    private Bind bind(Binds binds, int index) {
        if (index < inputCount) {
            return binds.inputs().get(index);
        }
        int output = index - inputCount;
        return output < outputCount
                ? binds.outputs().get(output)
                : binds.inOuts().get(output - outputCount);
    }

    private Request.Direction direction(Binds binds, int index) {
        if (index < inputCount) {
            return Request.Direction.IN;
        }
        if (index >= inputCount + outputCount) {
            return Request.Direction.IN_OUT;
        }
        return bind(binds, index).type() == BindType.CURSOR ? Request.Direction.OUT_CURSOR : Request.Direction.OUT;
    }

    private Value value(Bind bind) {
        Value value = bind.value();
        byte[] bytes = value.bytes();
        if (bind.type() == BindType.TYPED || bind.type() == BindType.BLOB) {
            return value;
        }
        if (database == Database.POSTGRESQL) {
            return new Value(ValueType.UNKNOWN, bytes == null ? null : untypedText(bind, bytes));
        }
        // Programs bind binary data as strings, and decoding those would destroy them.
        boolean isText = bind.type() == BindType.STRING || bind.type() == BindType.CLOB;
        return isText && bytes != null && !SqlText.isUtf8(bytes) ? new Value(ValueType.BINARY, bytes) : value;
    }

    /** PostgreSQL infers the types itself, so that a string can go into an integer column, or 5.0 can. */
    private static byte[] untypedText(Bind bind, byte[] bytes) {
        if (!bind.zone().isEmpty()) {
            return (new String(bytes, UTF_8) + " " + bind.zone()).getBytes(UTF_8);
        }
        if (bind.type() != BindType.DOUBLE) {
            return bytes;
        }
        String shortest = new String(bytes, UTF_8);
        if (!(Math.abs(Double.parseDouble(shortest)) < PLAIN_BELOW)) {
            return bytes;
        }
        BigDecimal number = new BigDecimal(shortest);
        boolean scaled = bind.scale() > 0 && bind.scale() <= MOST_SCALE;
        return (scaled ? number.setScale(bind.scale(), RoundingMode.HALF_EVEN) : number.stripTrailingZeros())
                .toPlainString()
                .getBytes(UTF_8);
    }
}
