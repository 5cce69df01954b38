package sqlrelay.tui.editor;

import static com.googlecode.lanterna.input.KeyType.ArrowDown;
import static com.googlecode.lanterna.input.KeyType.ArrowLeft;
import static com.googlecode.lanterna.input.KeyType.End;
import static com.googlecode.lanterna.input.KeyType.Escape;
import static org.assertj.core.api.Assertions.assertThat;

import com.googlecode.lanterna.TextColor;
import com.googlecode.lanterna.input.KeyType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.UserConfig;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.tui.VirtualScreen;

class EditorTest {
    private static final String SHOP = """
            <instances>
              <!-- The shop -->
              <instance id="shop" dbase="postgresql" connections="4" maxconnections="16" port="0">
                <users>
                  <user user="web" password="web-secret"/>
                </users>
                <connections>
                  <connection connectionid="east" string="host=db1;db=shop;password=east-secret" metric="3"/>
                  <connection connectionid="west" string="host=db2;db=shop;password=west-secret"/>
                </connections>
              </instance>
            </instances>
            """;

    @TempDir
    Path folder;

    private final CompletableFuture<List<String>> trialOutcome = new CompletableFuture<>();
    private final CompletableFuture<InstanceConfig> tried = new CompletableFuture<>();

    @Test
    void theWizardMakesAWorkingFile() throws IOException {
        VirtualScreen screen = open(true).await("Set up SQL Relay");

        screen.type("shop\n\n\nx").await("expected a whole number").press(KeyType.Backspace);
        screen.type("5433\n\n").await("a value is needed").type("orders\napp\ndb;secret\n\n\nweb\nweb-secret");
        assertThat(screen.text()).doesNotContain("secret");
        assertThat(screen.type("\n").await("Save sqlrelay.conf?").text()).doesNotContain("secret");
        screen.type("y").await("relayctl start");

        InstanceConfig shop = saved();
        assertThat(shop.servers().get(0).connectString().render())
                .isEqualTo("host=localhost;port=5433;db=orders;user=app;password=db\\;secret");
        assertThat(shop.listeners().get(0).port()).hasValue(6432);
        assertThat(shop.users().get(0).accepts("web-secret")).isTrue();
        assertThat(shop.users().get(0).password().clear()).isEmpty();
        assertThat(screen.type("q").isRunning()).isFalse();
    }

    @Test
    void aValueIsCheckedAsItIsTypedAndChangesOneLine() throws IOException {
        VirtualScreen screen =
                open(SHOP).type("\n/maxconn\n").await("The most connections").await("default connections");

        screen.type("\n2x")
                .await("✗ expected a whole number")
                .type("\n")
                .press(KeyType.Backspace)
                .type("0\n")
                .await("unsaved");
        screen.type("s").await("line 3").type("y").await("sqlrelay.conf.bak");

        assertThat(Files.readString(file())).isEqualTo(SHOP.replace("\"16\"", "\"20\""));
    }

    @Test
    void theShareOfConnectionsFollowsTheMetricAsItIsTyped() throws IOException {
        VirtualScreen screen = open(SHOP).press(End).await("1 at start, up to 4");

        screen.type("\n/metric\n\n9").await("3 at start, up to 12");
    }

    @Test
    void aChangedSecretIsInTheDiffButMasked() throws IOException {
        VirtualScreen screen = open(SHOP).press(End).type("\n/password\n\nnew-secret");
        assertThat(screen.text()).doesNotContain("secret");

        assertThat(screen.type("\ns").await("line 9").text())
                .doesNotContain("secret")
                .contains("│ password=********\"/>");
        screen.type("y");
        assertThat(Files.readString(file())).isEqualTo(SHOP.replace("west-secret", "new-secret"));
    }

    @Test
    void elementsAreAddedCopiedRenamedAndDeletedAndAllOfItUndone() throws IOException {
        VirtualScreen screen = open(SHOP).press(ArrowDown);

        screen.type("c")
                .await("user web-2")
                .type("rweb")
                .await("another user has that name")
                .type("job\n")
                .press(ArrowLeft);
        screen.type("a\nops\nops-secret\n")
                .await("user ops")
                .press(KeyType.Home, ArrowDown)
                .type("d")
                .await("Deleted user web");
        screen.type("sy");
        assertThat(saved().users()).extracting(UserConfig::name).containsExactly("webjob", "ops");

        screen.type("uuuuu").await("Nothing to undo").type("Uusy");
        assertThat(Files.readString(file())).isEqualTo(SHOP);
    }

    @Test
    void anElementIsAddedWithOnlyTheAnswersThatItNeeds() throws IOException {
        VirtualScreen screen = open(SHOP).type("aroute").press(ArrowDown).type("\n");
        screen.press(KeyType.Home).type("acache\n\n\n").press(KeyType.Home).type("atable\nregions\n\n\ns!");

        assertThat(Files.readString(file()))
                .contains("<route/>", "<cache changefeed=\"no\"/>", "<table name=\"regions\" method=\"hash\"/>");
    }

    @Test
    void theWizardOffersMySqlsClientsTheirOwnProtocol() throws IOException {
        open(true).type("\nmysql\n\n\nshop\n\n\n\n\nweb\nsecret\ny");

        assertThat(Files.readString(file())).contains("<listener protocol=\"mysql\" port=\"6033\"/>");
    }

    @Test
    void quittingWithUnsavedWorkAsks() throws IOException {
        VirtualScreen screen = open(SHOP).press(End).type("dq").await("Quit without saving?");

        assertThat(screen.press(Escape).isRunning()).isTrue();
        assertThat(screen.type("qd").isRunning()).isFalse();
        assertThat(Files.readString(file())).isEqualTo(SHOP);
    }

    @Test
    void newErrorsAreNotSavedByTheUsualKey() throws IOException {
        VirtualScreen screen =
                open(SHOP).press(End).type("d").press(End).type("ds").await("the instance has no database");

        screen.type("y\n");
        assertThat(Files.readString(file())).isEqualTo(SHOP);
    }

    @Test
    void aChangeOnDiskIsShownAndCanBeMerged() throws IOException {
        VirtualScreen screen = open(SHOP).press(ArrowDown).type("rapi\n");
        String theirs = SHOP.replace("db1", "db9").replace("<!-- The shop -->", "<!-- The\n shop -->");
        Files.writeString(file(), theirs);

        assertThat(screen.type("s").await("changed on disk").text())
                .contains("db9")
                .doesNotContain("secret");
        screen.type("my");
        assertThat(Files.readString(file())).isEqualTo(theirs.replace("\"web\"", "\"api\""));
    }

    @Test
    void changesToTheSameLineAreNotMerged() throws IOException {
        VirtualScreen screen = open(SHOP).press(ArrowDown).type("rapi\n");
        Files.writeString(file(), SHOP.replace("web-secret", "other"));

        assertThat(screen.type("s").await("changed on disk").text()).doesNotContain("merge");
    }

    @Test
    void theEditorStaysUsableWhileAConnectionIsTested() throws IOException {
        VirtualScreen screen = open(SHOP).press(End).type("t").await("testing west");

        screen.press(KeyType.ArrowUp).await("db1");
        trialOutcome.complete(List.of("west: connection refused"));
        screen.await("✗ west: connection refused");
        assertThat(tried.join().servers())
                .singleElement()
                .matches(server -> server.id().equals("west"));
    }

    @Test
    void searchFindsOneOfTwoHundredInstancesButNoSecret() throws IOException {
        String instance = SHOP.substring(SHOP.indexOf("<instance "), SHOP.indexOf("</instances>"));
        VirtualScreen screen = open(IntStream.range(0, 200)
                .mapToObj(n -> instance.replace("shop", "shop" + n).replace("db2", "host" + n + "x"))
                .collect(Collectors.joining("", "<instances>", "</instances>")));

        screen.press(End).await("200/200").type("/host137x\n").await("shop137").await("╭ connection west");
        screen.press(Escape).type("/east-secret").await("Nothing matches");
    }

    @Test
    void itFollowsAResizeAndCanDoWithoutColour() throws IOException {
        Files.writeString(file(), SHOP.replace("east\"", "&#x9b;31m\""));
        VirtualScreen screen = open(false);

        assertThat(screen.cells())
                .allMatch(cell -> cell.getForegroundColor() == TextColor.ANSI.DEFAULT
                        && cell.getBackgroundColor() == TextColor.ANSI.DEFAULT);
        assertThat(screen.text()).contains("connection ?31m", "? keys  q quit");
        screen.resize(30, 5).await("Make the window");
        assertThat(screen.resize(120, 50).text().lines().toList().get(49)).contains("q quit");
    }

    @Test
    void noSequenceOfKeysBreaksItOrShowsASecret() throws IOException {
        Random random = new Random(1);
        List<KeyType> keys = List.of(
                ArrowDown,
                ArrowDown,
                ArrowLeft,
                End,
                Escape,
                KeyType.Enter,
                KeyType.ArrowUp,
                KeyType.ArrowRight,
                KeyType.Tab,
                KeyType.Backspace);
        String characters = "\n\n\nacdrsyuU/e?t1<'é漢";
        trialOutcome.complete(List.of());
        for (int round = 0; round < 4; round++) {
            VirtualScreen screen = open(SHOP);
            for (int i = 0; i < 100; i++) {
                screen.press(keys.get(random.nextInt(keys.size())));
                screen.type(String.valueOf(characters.charAt(random.nextInt(characters.length()))));
                assertThat(screen.text()).doesNotContain("-secret", "That failed");
            }
            screen.resize(60 + random.nextInt(9), 18);
        }
    }

    private VirtualScreen open(String text) throws IOException {
        Files.writeString(file(), text);
        return open(true);
    }

    private VirtualScreen open(boolean coloured) throws IOException {
        return new VirtualScreen(
                coloured,
                ui -> Editor.open(
                        ui, ConfigFile.open(file()), new StateDirectory(folder.resolve("state")), instance -> {
                            tried.complete(instance);
                            return trialOutcome.join();
                        }));
    }

    private InstanceConfig saved() {
        return ConfigLoader.load(file()).orThrow().instances().get(0);
    }

    private Path file() {
        return folder.resolve("sqlrelay.conf");
    }
}
