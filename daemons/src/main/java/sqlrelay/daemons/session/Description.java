package sqlrelay.daemons.session;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A statement's parameters and result columns; no columns means that it returns no rows. */
public record Description(List<ValueType> parameters, List<Column> columns) {}
