package sqlrelay.backupschema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.database.Catalog;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.backupschema.database.Sql;
import sqlrelay.backupschema.translate.Plan;
import sqlrelay.backupschema.translate.Translation;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Restores one backup: in one transaction where a database's DDL allows, and otherwise undoing what it made. */
final class Restore {
    private static final int NAMES_SHOWN = 10;
    private static final String UNCHANGED = "The database is as it was.";

    private final BackupFolder backup;
    private final Dialect dialect;
    private final Sql sql;
    private final RelayConnection connection;
    private final Progress progress;
    private boolean atomic;

    Restore(BackupFolder backup, Dialect dialect, Progress progress) {
        this.backup = backup;
        this.dialect = dialect;
        this.sql = dialect.sql();
        this.connection = sql.connection();
        this.progress = progress;
    }

    /** Gives a line for each thing that differs from the original. */
    List<String> run(boolean overwrite, boolean withOwners) {
        boolean sameKind = backup.manifest().database().equals(dialect.kind());
        Translation translation = sameKind ? null : new Translation(backup, dialect);
        dialect.beginRestore(!sameKind);
        atomic = connection.getInTransaction();
        Plan plan = translation == null ? Plan.exact(backup.manifest(), withOwners) : translation.plan();
        Catalog.Clearance inTheWay = dialect.readCatalog().clear(plan.makes());
        backup.awaitVerification();
        boolean replaces = !inTheWay.titles().isEmpty();
        if (replaces && !overwrite) {
            throw alreadyThere(inTheWay.titles());
        }
        if (replaces && !atomic && translation != null) {
            Plan rehearsal = translation.rehearsal();
            carryOutOrUndo(rehearsal, UNCHANGED);
            undo(rehearsal);
        }
        try {
            drop(inTheWay);
        } catch (RelayError error) {
            throw Tool.about(
                    "could not drop what is in the way",
                    error,
                    "An object that is not in the backup may depend on it; drop that first.");
        }
        carryOutOrUndo(
                plan,
                replaces && !atomic
                        ? "The objects that were in the way are gone, and the restore was undone."
                        : UNCHANGED);
        if (atomic) {
            connection.commit();
        }
        return plan.notes();
    }

    private static RelayError alreadyThere(List<String> titles) {
        String more = titles.size() > NAMES_SHOWN ? " and " + (titles.size() - NAMES_SHOWN) + " more" : "";
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "the database already has " + titles.stream().limit(NAMES_SHOWN).collect(joining(", ")) + more,
                "",
                "Restore into an empty database, or add --overwrite to replace them.");
    }

    private void carryOutOrUndo(Plan plan, String afterUndoing) {
        try {
            carryOut(plan);
        } catch (RelayError error) {
            String state = afterUndoing;
            try {
                if (!atomic) {
                    undo(plan);
                }
            } catch (RelayError worse) {
                state = "Part of the backup is left in the database (" + worse.getMessage()
                        + "); restore again with --overwrite.";
            }
            throw Tool.about("the restore failed", error, (error.hint() + " " + state).strip());
        }
    }

    private void carryOut(Plan plan) {
        progress.start(backup.manifest()::rowCount);
        for (Definition.Phase phase : Definition.Phase.values()) {
            plan.definitions().stream()
                    .filter(definition -> definition.phase() == phase)
                    .forEach(this::make);
            if (phase == Definition.Phase.BEFORE_ROWS) {
                plan.loads().forEach(this::load);
            }
        }
    }

    private void make(Definition definition) {
        try {
            definition.sql().forEach(sql::run);
        } catch (RelayError error) {
            boolean namesRoles = definition.kind().equals(Definition.OWNER)
                    || definition.kind().equals(Definition.PRIVILEGES);
            throw Tool.about(
                    definition.title(), error, namesRoles ? "Create the role, or add --no-owners." : error.hint());
        }
    }

    private void load(Plan.Load load) {
        Manifest.Contents contents = load.contents();
        backup.read(contents, rows -> {
            long count = dialect.load(load.table(), load.rules(), rows, sent -> progress.show(load.table(), sent));
            if (count != contents.rows()) {
                throw BackupFolder.damaged(
                        contents.file().path() + " has " + count + " rows instead of " + contents.rows());
            }
        });
        load.check().run();
        progress.finishTable(contents.rows());
    }

    private void undo(Plan plan) {
        drop(dialect.readCatalog().clear(plan.makes()));
    }

    /** In a transaction, which on Firebird makes the drops all or nothing. */
    private void drop(Catalog.Clearance clearance) {
        if (!atomic) {
            connection.begin();
        }
        clearance.drops().forEach(sql::run);
        if (!atomic) {
            connection.commit();
        }
    }
}
