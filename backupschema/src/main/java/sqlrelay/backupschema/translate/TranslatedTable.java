package sqlrelay.backupschema.translate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.load.CellRule;
import sqlrelay.sqlrsh.load.CsvRows;

/** One table of a backup on its way into another kind of database. */
final class TranslatedTable {
    private static final String NEXT_STEP =
            "Change the value or the column's type in the original and take the backup again, or leave the table out with backupschema --exclude.";

    final Manifest.Contents contents;
    final List<Survey> surveys;

    private final Target target;

    private TranslatedTable(Manifest.Contents contents, Target target) {
        this.contents = contents;
        this.target = target;
        this.surveys = newSurveys();
    }

    /** Reads every value, so that one which would not survive is refused before the database is touched. */
    static TranslatedTable survey(BackupFolder backup, Manifest.Contents contents, Target target) {
        TranslatedTable table = new TranslatedTable(contents, target);
        backup.read(contents, rows -> {
            while (rows.next()) {
                table.surveyRow(rows);
            }
        });
        return table;
    }

    Table source() {
        return contents.table();
    }

    private List<Survey> newSurveys() {
        return contents.table().columns().stream().map(Survey::new).toList();
    }

    private void surveyRow(CsvRows row) {
        if (row.size() != surveys.size()) {
            throw BackupFolder.damaged(
                    contents.file().path() + ", line " + row.line() + " has " + row.size() + " values");
        }
        for (int index = 0; index < surveys.size(); index++) {
            Survey survey = surveys.get(index);
            String text = row.text(index);
            try {
                if (survey.column.has(Field.Trait.TAGGED)) {
                    throw Canonical.refusal("the column mixes numbers, text or binary values, as only SQLite allows");
                } else if (text != null) {
                    target.check(survey.column.type(), survey.add(text));
                    target.checkDigits(survey);
                }
            } catch (RelayError unfit) {
                String place = "table %s, column %s (%s, line %d)"
                        .formatted(
                                source().label(),
                                survey.column.name(),
                                contents.file().path(),
                                row.line());
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "a value would not survive in " + place + ": " + unfit.getMessage(),
                        "",
                        NEXT_STEP);
            }
        }
    }

    List<CellRule> rules() {
        return surveys.stream().map(this::rule).toList();
    }

    private CellRule rule(Survey survey) {
        ValueType type = survey.column.type();
        if (target.storesAsText(survey)) {
            return CellRule.TEXT;
        }
        String zone = type == ValueType.TIMESTAMP_WITH_ZONE && target.hasZones() ? "+00:00" : "";
        return (bytes, offset, length, load) ->
                load.add(Canonical.of(type, new String(bytes, offset, length, UTF_8)) + zone);
    }

    /** Reads the copy back. It catches whatever a database changes without a word that the survey does not foresee. */
    void compare(Dialect dialect, Table copy) {
        List<Survey> found = newSurveys();
        try (RelayCursor cursor = dialect.sql().connection().cursor()) {
            RelayResult result = cursor.sendQuery(dialect.select(copy));
            while (result.next()) {
                for (int index = 0; index < found.size(); index++) {
                    byte[] value = result.row().getBytes(index);
                    Survey survey = found.get(index);
                    if (value != null) {
                        survey.add(
                                survey.column.type() == ValueType.BINARY
                                        ? "\\x" + HexFormat.of().formatHex(value)
                                        : new String(value, UTF_8));
                    }
                }
            }
        }
        for (int index = 0; index < found.size(); index++) {
            if (found.get(index).fingerprint != surveys.get(index).fingerprint) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "a value did not survive in table %s, column %s: the database gives back something else"
                                .formatted(
                                        source().label(),
                                        found.get(index).column.name()),
                        "",
                        NEXT_STEP);
            }
        }
    }
}
