package sqlrelay.backupschema;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes into a backup, and what is said of the rest. */
class ChoiceTest {
    @TempDir
    Path folder;

    @Test
    void namesEveryObjectThatItDoesNotCarry() throws Exception {
        try (Site original = Site.of("postgresql", """
                        create table t (n int);
                        create aggregate total (int) (sfunc = int4pl, stype = int);
                        create view sums as select total(n) from t;
                        create operator === (function = int4eq, leftarg = int, rightarg = int);
                        create publication news for table t;
                        create text search configuration mine (copy = english);
                        create foreign data wrapper nowhere;
                        alter default privileges grant select on tables to public;
                        select lo_create(0)""");
                Site copy = Site.of("postgresql")) {
            assertThat(original.backup(folder).failure(5))
                    .contains(
                            "aggregate public.total(integer)",
                            "view public.sums: it needs aggregate",
                            "operator public.===",
                            "publication news",
                            "text search configuration public.mine",
                            "foreign-data wrapper nowhere",
                            "default acl",
                            "large objects (1)");
            assertThat(original.backup(folder, "--accept-incomplete").succeeds().errors())
                    .contains("publication news");
            assertThat(copy.restore(folder).succeeds().errors()).contains("not in the backup: publication news");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mariadb | create event nightly on schedule every 1 day do select 1 | event nightly",
                "sqlite | create virtual table words using fts5(body) | virtual table words",
                "firebird | create procedure tidy as begin end | procedure TIDY",
                "h2 | create constant one value 1 | constant ONE"
            })
    void doesSoOnEveryDatabaseUnlessItIsExcluded(String kind, String statement, String name) {
        try (Site site = Site.of(kind, statement)) {
            assertThat(site.backup(folder).failure(5))
                    .contains("not carried: " + name)
                    .hasLineCount(2);
            site.backup(folder, "--exclude", name.substring(name.lastIndexOf(' ') + 1))
                    .succeeds();
        }
    }

    @Test
    void patternsChooseTablesWithWhatTheyNeed() throws Exception {
        try (Site original = Site.of("postgresql", """
                        create schema shop; create type shop.size as enum ('s'); create type unused as enum ('u');
                        create table shop.people (id int primary key);
                        create table shop.orders (id serial, size shop.size, who int references shop.people);
                        create table shop.order_log (n int) partition by list (n);
                        create table shop.kept partition of shop.order_log for values in (1);
                        create table shop.old partition of shop.order_log for values in (2);
                        insert into shop.order_log values (1), (2); insert into shop.orders (size) values ('s')""");
                Site copy = Site.of("postgresql")) {
            assertThat(original.backup(folder, "--include", "oders").failure(4))
                    .contains("nothing matches --include oders");
            assertThat(original.backup(folder, "--include", "SHOP.order*", "--exclude", "ol?")
                            .failure(5))
                    .contains("orders_who_fkey on shop.orders: it needs table shop.people")
                    .hasLineCount(2);
            copy.restore(folder).succeeds();
            assertThat(
                            copy.rows(
                                    "select n, nextval('shop.orders_id_seq'), to_regtype('unused'), to_regclass('shop.people') from shop.order_log"))
                    .containsExactly("1|2|<null>|<null>");
        }
    }

    @Test
    void sqlitesViewsAndTriggersGoWithTheTablesThatTheyUse() {
        try (Site site = Site.of(
                "sqlite",
                "create table t (n, log)",
                "create table log (n)",
                "create view joined as select t.n from t, main.[LOG]",
                "create view plain as select n, log from t order by n, log",
                "create trigger logged after insert on t begin insert into log values (new.n); end")) {
            assertThat(site.backup(folder, "--exclude", "log").failure(5))
                    .contains("view joined: it needs table log", "trigger logged: it needs table log")
                    .hasLineCount(3);
        }
    }

    @Test
    void theRelaysOwnRecordsStayBehind() throws Exception {
        try (Site original = Site.of("postgresql", """
                        create schema sqlrelay; create schema sqlrelay_same;
                        create table sqlrelay.shard_map (n int primary key); create sequence sqlrelay.version;
                        create function sqlrelay_same.now() returns int return 1;
                        create table sqlrelay.mine as select 1 n""");
                Site copy = Site.of(
                        "postgresql", "create schema sqlrelay; create table sqlrelay.shard_map as select 2 n")) {
            original.backup(folder).succeeds();
            copy.restore(folder).succeeds();
            assertThat(copy.rows("select *, to_regnamespace('sqlrelay_same') from sqlrelay.mine, sqlrelay.shard_map"))
                    .containsExactly("1|2|<null>");
        }
    }

    @Test
    void aRestoreThatFailsChangesNothing() throws Exception {
        try (Site original = Site.of(
                        "postgresql",
                        "create role leaver; create table t as select 1 n; alter table t owner to leaver");
                Site copy = Site.of("postgresql", "create table t as select 2 n")) {
            original.backup(folder).succeeds();
            original.database.execute("drop table t; drop role leaver");
            assertThat(copy.restore(folder, "--overwrite").failure(4)).contains("leaver", "--no-owners", "as it was");
            copy.database.execute("create view other as select n from t");
            assertThat(copy.restore(folder, "--overwrite", "--no-owners").failure(4))
                    .contains("view public.other");
            assertThat(copy.rows("select n from other")).containsExactly("2");
            copy.database.execute("drop view other");
            copy.restore(folder, "--overwrite", "--no-owners").succeeds();
            assertThat(copy.rows("select n from t")).containsExactly("1");
        }
    }

    @Test
    void tablesWithoutTransactionsAreReadUnderALock() throws Exception {
        try (Site original = Site.of(
                        "mariadb",
                        "create table t engine = MyISAM select 1 n",
                        "create view v as select n from t",
                        "create table u (e enum('😀') default '😀') charset utf8mb4",
                        "create trigger g before insert on t for each row set new.n = 2",
                        "create sequence s");
                Site copy = Site.of("mariadb")) {
            List<String> locked = new ArrayList<>();
            StringWriter screen = new StringWriter() {
                @Override
                public void flush() {
                    locked.addAll(original.database.queryColumn(
                            "show open tables where `Database` = database() and `Table` = 't' and In_use > 0"));
                }
            };
            original.backup(folder, screen, "--progress").succeeds();
            assertThat(locked).isNotEmpty();
            copy.restore(folder).succeeds();
            assertThat(copy.rows("select n from v")).containsExactly("1");
        }
    }
}
