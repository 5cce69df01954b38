package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.FirewallSettings.ListMode;
import sqlrelay.config.Restrictions;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link.Reading;

/** A guard that remembers shapes gives every verdict that one gives which reads each text in full. */
class PassedTest {
    private static final int TEXTS = Integer.getInteger("sqlrelay.texts", 10_000);
    private static final Logger REFUSALS = (Logger) LoggerFactory.getLogger(Firewall.class);
    private static final Pattern HOLE = Pattern.compile("%[vc]");
    private static final Pattern HOLE_EDGE = Pattern.compile("(?=%[vc])|(?<=%[vc])");

    /** A value goes in place of {@code %v}, and a comment or a space in place of {@code %c}. */
    private static final List<String> FORMS = List.of(
            "select a from t where id = %v",
            "select a from t where id = -%v%c;",
            "select%c%v, \"b\" from t where c in (%v, %v)%c",
            "select %v",
            "select %v%v",
            "select %v-%v",
            "select a from db.%v",
            "insert into t values (%v, %v),%c(%v, -%v)",
            "update t set a = %v where b = %v",
            "update {set sql_mode = %v",
            "select a from t where id = %v; select %v",
            "select %v /*!50700 , %v */ /*! , %v */",
            "/*!50700 select %v */",
            "select set_config(%v, %v, false)",
            "select u&\"a\" uescape %v",
            "set autocommit = %v",
            "set transaction_read_only = %v",
            "set names %v",
            "set sql_mode = %v",
            "set standard_conforming_strings = %v",
            "prepare p from %v",
            "execute p",
            "execute immediate %v",
            "do %v",
            "commit%c");

    private static final List<String> VALUES =
            pieces("0~1~42~3000000000~1.5~.5~1.~1e5~0x1f~1_0~$1~null~''~'a'~'on'~'it''s'"
                    + "~\"a\"~e'\\''~x'1f'~n'a'~u&'a'~$$a$$~$q$;$q$~'a'\n'b'~'*/'~'/*'~'\\'~'\\\\'~'\u00bf\\'~'\u00c3\u00a9'"
                    + "~'select 1'~'delete from t'~'transaction_read_only'~'client_encoding'~'a\\'; delete from t; -- '"
                    + "~'\u00bf\\'; delete from t; -- '~\"\\\"; delete from t; -- \"");
    private static final List<String> COMMENTS =
            pieces(" ~ ~/**/~/* a */~/*+ a */~/* /* */ */~-- a\n~--\n~# a\n~-- a\r; delete from t\n~/*! into x */");
    private static final List<String> DAMAGE =
            pieces("'~\"~`~\\~$~/*~*/~--~#~;~(~)~[~.~-~e~x~1~ ~\n~\u0001~\u00a0~\u00bf~ into x~;delete from t");

    @BeforeAll
    static void silenceRefusals() {
        REFUSALS.setLevel(Level.ERROR);
    }

    @AfterAll
    static void restoreLog() {
        REFUSALS.setLevel(null);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MYSQL, false", "MYSQL, true"})
    void shapesChangeNoVerdict(Database database, boolean readOnly, @TempDir Path folder) throws IOException {
        Random random = new Random(12);
        StringBuilder lines = new StringBuilder("version 1\n");
        FORMS.forEach(form -> lines.append(form.replace("%v", "? ").replace("%c", " ") + "\n"));
        AllowList list = new AllowList(Files.writeString(folder.resolve("list"), lines), database.rules(), () -> {});
        list.close().join();
        Restrictions limits =
                new Restrictions(readOnly, readOnly ? ListMode.OFF : ListMode.ENFORCE, 0, 0, Duration.ZERO);
        Passed passed = Passed.under(filters(""), database, new Passed.Room());
        User remembering = user(limits, list, database, passed);
        User reading = user(limits, list, database, new Passed(false, new Passed.Room()));
        List<Reading> readings = readingsOf(database);
        Client client = new Client(Client.Identity.RELAY, new EmbeddedChannel().eventLoop(), Client.Control.NONE);
        int known = 0;
        int refused = 0;
        for (int clients = 0; clients < TEXTS / 20; clients++) {
            Guard fast = new Guard(client, remembering);
            Guard plain = new Guard(client, reading);
            List<String> form = List.of(HOLE_EDGE.split(pick(FORMS, random)));
            List<String> parts = new ArrayList<>(
                    form.stream().map(part -> fill(part, random)).toList());
            for (int texts = 0; texts < 20; texts++) {
                // Neighbours differ in little, as a text must that is mistaken for one that has passed.
                int changed = random.nextInt(form.size());
                parts.set(changed, fill(form.get(changed), random));
                String sql = random.nextInt(8) == 0 ? fill(pick(FORMS, random), random) : String.join("", parts);
                Reading mode = pick(readings, random);
                boolean isSettled = random.nextBoolean();
                known += passed.hasShapeOf(sql, mode) ? 1 : 0;
                String verdict = words(plain.run(sql, mode, isSettled));
                refused += verdict.isEmpty() ? 0 : 1;
                assertThat(words(fast.run(sql, mode, isSettled)))
                        .as("%s as %s", sql, mode)
                        .isEqualTo(verdict);
            }
        }
        assertThat(known).as("texts of a known shape").isGreaterThan(TEXTS / 50);
        assertThat(refused).as("refusals").isGreaterThan(TEXTS / 10);
    }

    @Test
    void shapeDecidesNothingUnderFilters() {
        Passed passed = Passed.under(
                filters("<filters><filter module='string' pattern='id = 2'/></filters>"),
                Database.POSTGRESQL,
                new Passed.Room());
        Reading reading = new Reading(LexicalRules.POSTGRESQL, "UTF8");
        passed.addShapeOf("select a from t where id = 1", reading);
        assertThat(passed.hasShapeOf("select a from t where id = 2", reading)).isFalse();
    }

    @Test
    void characterThatMayBecomeABackslashIsRefusedInAKnownShape(@TempDir Path folder) {
        Database database = Database.POSTGRESQL;
        AllowList list = new AllowList(folder.resolve("list"), database.rules(), () -> {});
        list.close().join();
        Restrictions readOnly = new Restrictions(true, ListMode.OFF, 0, 0, Duration.ZERO);
        Client client = new Client(Client.Identity.RELAY, new EmbeddedChannel().eventLoop(), Client.Control.NONE);
        Guard guard = new Guard(client, user(readOnly, list, database, new Passed(true, new Passed.Room())));
        Reading reading = new Reading(LexicalRules.POSTGRESQL, "SHIFT_JIS_2004");
        assertThat(words(guard.run("select e'a', 'b'", reading, true))).isEmpty();
        assertThat(words(guard.run("select e'\201_', '; delete from t --'", reading, true)))
                .contains("a space or a quote");
    }

    @Test
    void manyUsersShareOneBoundOnMemory() {
        Passed.Room room = new Passed.Room();
        Reading reading = new Reading(LexicalRules.POSTGRESQL, "UTF8");
        String sql = "select " + "a".repeat(1990);
        List<Passed> users =
                Stream.generate(() -> new Passed(true, room)).limit(9000).toList();
        users.forEach(user -> user.addShapeOf(sql, reading));
        assertThat(users.get(0).hasShapeOf(sql, reading)).isFalse();
        assertThat(users.get(users.size() - 1).hasShapeOf(sql, reading)).isTrue();
    }

    private static String fill(String form, Random random) {
        StringBuilder text = new StringBuilder(HOLE.matcher(form)
                .replaceAll(
                        hole -> Matcher.quoteReplacement(pick(hole.group().equals("%v") ? VALUES : COMMENTS, random))));
        while (random.nextInt(16) == 0) {
            int at = random.nextInt(text.length() + 1);
            text.replace(at, at + random.nextInt(2), pick(DAMAGE, random));
        }
        return text.toString();
    }

    private static List<Reading> readingsOf(Database database) {
        List<Reading> readings = new ArrayList<>();
        for (String characterSet : List.of("", "gbk", "sjis")) {
            for (int mode = 0; mode < 4; mode++) {
                LexicalRules rules = database == Database.MYSQL
                        ? LexicalRules.mysql(mode % 2 == 0, mode < 2)
                        : LexicalRules.postgresql(mode < 2);
                readings.add(new Reading(rules, characterSet));
            }
        }
        return readings;
    }

    private static User user(Restrictions limits, AllowList list, Database database, Passed passed) {
        return new User(
                "test", new Rules("app", limits, List.of(), filters(""), list, Set.of(), database, 1 << 20, passed));
    }

    private static Filters filters(String xml) {
        return new Filters(ConfigLoader.parse("""
                <instances><instance id='test' dbase='sqlite' port='9000'>%s
                  <users><user user='app' password='secret'/></users>
                  <connections><connection string='db=:memory:'/></connections>
                </instance></instances>""".formatted(xml))
                .orThrow()
                .instances()
                .get(0)
                .section());
    }

    private static String words(@Nullable RelayError error) {
        return error == null ? "" : error.fullText();
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<String> pieces(String all) {
        return List.of(all.split("~", -1));
    }
}
