package sqlrelay.daemons.route.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_MULTI_STATEMENTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_ANSI_QUOTES;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_AUTOCOMMIT;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_IN_TRANS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.RouteHost;
import sqlrelay.daemons.route.RoutedLink;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.route.Upload;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.daemons.sharing.session.Sharing;

/** A MySQL client over several MySQL or MariaDB members. It takes one statement at a time, in order. */
public final class RoutedMyLink extends RoutedLink implements MyLink {
    private static final int SESSION_FLAGS =
            SERVER_STATUS_AUTOCOMMIT | SERVER_STATUS_NO_BACKSLASH_ESCAPES | SERVER_STATUS_ANSI_QUOTES;

    /** For what a command holds beside its SQL. */
    private static final int MARGIN = 1 << 19;

    final MyLink.Peer peer;
    final Startup memberStartup;
    final Packets packets;
    final LastAnswer lastAnswer = new LastAnswer();
    int databaseChanges;

    private final MyFramer input;
    private final Statements statements;

    /** What is left of a COM_QUERY. */
    private final Queue<Text> texts = new ArrayDeque<>(2);

    private @Nullable Screen screen;

    private @Nullable Upload file;
    private @Nullable Runnable afterFile;
    private boolean allowsSeveral;
    private boolean isResetting;
    private boolean fileGoesOn;
    private int longest;
    private int loginFlags;
    private int flags;

    private RoutedMyLink(RouteHost host, Client client, Startup startup, MyLink.Peer peer, MyFramer input) {
        super(host, client, LexicalRules.MYSQL, peer, input);
        this.peer = peer;
        this.input = input;
        this.packets = new Packets(output());
        this.statements = new Statements(conversation);
        this.allowsSeveral = startup.has(CLIENT_MULTI_STATEMENTS);
        // Each member has its own database, and must refuse any text of several statements that was not cut here.
        this.memberStartup = new Startup(
                startup.capabilities() & ~CLIENT_MULTI_STATEMENTS,
                startup.collation(),
                "",
                startup.alias().isEmpty() ? startup.database() : startup.alias(),
                startup.connectionId());
    }

    public static MyLink.Source source(RouteHost host, Supplier<@Nullable Greeting> greeting) {
        return new MyLink.Source() {
            @Override
            public @Nullable Greeting greeting() {
                return greeting.get();
            }

            @Override
            public MyLink link(Client client, Startup startup, MyLink.Peer peer) {
                RoutedMyLink link = new RoutedMyLink(host, client, startup, peer, new MyFramer());
                link.startSoon();
                return link;
            }
        };
    }

    @Override
    public void screenWith(Screen firewall) {
        screen = firewall;
    }

    @Override
    public Leg newLeg(Destination destination) {
        return new MyLeg(this, destination);
    }

    @Override
    public void onIdle() {

        proceed();
    }

    @Override
    protected void greet(Leg home, int longestSql) {
        longest = longestSql;
        loginFlags = ((MyLeg) home).loginStatus();
        adoptFlags(loginFlags);
        peer.onStarted(status());
    }

    @Override
    protected void release() {}

    @Override
    protected boolean needsInput() {
        return file == null ? super.needsInput() : file.takesInput();
    }

    @Override
    protected boolean step() {
        if (file != null) {
            return takeFile(file);
        }
        if (conversation.isBusy() || isResetting || !output().isWritable()) {
            return false;
        }
        if (!texts.isEmpty()) {
            MyTurn next = new MyTurn(this, conversation, MyProtocol.COM_QUERY, texts.remove());
            next.hasMore = !texts.isEmpty();
            start(next);
            return true;
        }
        if (!hasCommand()) {
            return false;
        }
        int command = input.first();
        if (command == MyProtocol.COM_CHANGE_USER) {
            ByteBuf unread = input.bytes().copy();
            output().flush();
            close();
            peer.onChangeUser(unread);
            return false;
        }
        ByteBuf payload = input.payload();
        packets.sequence = input.skipPayload();
        try {
            dispatch(command, payload);
        } catch (RelayError error) {
            if (command == MyProtocol.COM_STMT_CLOSE || command == MyProtocol.COM_STMT_SEND_LONG_DATA) {
                throw error;
            }
            packets.error(error);
            lastAnswer.onOwnError(error);
        }
        return true;
    }

    int status() {
        return statusWith(flags);
    }

    /** A member's flags, but for the transaction, which is the route's. */
    int statusWith(int member) {
        boolean isOpen = conversation.transactionStatus() != TransactionStatus.IDLE;
        return isOpen
                ? member | SERVER_STATUS_IN_TRANS
                : member & ~(SERVER_STATUS_IN_TRANS | MyProtocol.SERVER_STATUS_IN_TRANS_READONLY);
    }

    void adoptFlags(int member) {
        flags = member & SESSION_FLAGS;
        conversation.setManual((flags & SERVER_STATUS_AUTOCOMMIT) == 0);
    }

    /** The statement has failed, and with it the rest of its text; and the statement that it was to prepare, if any. */
    void onFailed(@Nullable Prepared unprepared) {
        texts.clear();
        if (unprepared != null) {
            statements.close(unprepared.id);
        }
    }

    void expectFile(Upload upload) {
        file = upload;
    }

    /** A client reads nothing until it has sent the whole file. */
    void afterFile(Runnable answer) {
        if (file == null) {
            answer.run();
        } else {
            afterFile = answer;
        }
    }

    private boolean hasCommand() {
        if (!input.hasFirst()) {
            return false;
        }
        if (input.sequence() != 0) {
            throw MyErrors.of(1156, "08S01", "Got packets out of order");
        }
        int whole = input.wholeSize();
        if ((whole < 0 ? Math.max(input.size(), input.bytes().readableBytes()) : whole) - MARGIN > longest) {
            throw Sharing.tooLong("request", longest, "Send less at once, use LOAD DATA LOCAL")
                    .withCodes("08S01", 1153);
        }
        return whole >= 0;
    }

    private void dispatch(int command, ByteBuf payload) {
        MyReader argument = new MyReader(payload).skip(Math.min(1, payload.readableBytes()));
        switch (command) {
            case MyProtocol.COM_QUERY -> texts.addAll(split(screened(command, argument.rest()), allowsSeveral));
            case MyProtocol.COM_STMT_PREPARE -> {
                statements.nextId();
                Text text = split(screened(command, argument.rest()), false).get(0);
                start(turnOf(command, statements.add(text, databaseChanges)));
            }
            case MyProtocol.COM_STMT_EXECUTE -> {
                Prepared statement = statements.require(argument.int4(), "mysqld_stmt_execute");
                MyTurn next = turnOf(command, statement);
                next.bindings = new Bindings(statement, argument);
                statement.cursorOn = null;
                screened(command, statement.text.sql());
                start(next);
            }
            case MyProtocol.COM_STMT_FETCH -> fetch(statements.require(argument.int4(), "mysqld_stmt_fetch"), payload);
            case MyProtocol.COM_STMT_SEND_LONG_DATA -> statements.addLongData(argument, longest);
            case MyProtocol.COM_STMT_CLOSE -> statements.close(argument.int4());
            case MyProtocol.COM_STMT_RESET -> {
                Prepared statement = statements.require(argument.int4(), "mysqld_stmt_reset");
                statement.longData.clear();
                statement.longDataError = null;
                statement.cursorOn = null;
                acknowledge();
            }
            case MyProtocol.COM_INIT_DB ->
                toHome(
                        command,
                        new Text("USE `" + screened(command, argument.rest()).replace("`", "``") + "`", reading()),
                        payload);
            case MyProtocol.COM_FIELD_LIST,
                    MyProtocol.COM_STATISTICS,
                    MyProtocol.COM_REFRESH,
                    MyProtocol.COM_PROCESS_KILL -> toHome(command, new Text(screened(command, ""), reading()), payload);
            case MyProtocol.COM_PING -> acknowledge();
            case MyProtocol.COM_SET_OPTION -> setOption(argument.int2());
            case MyProtocol.COM_RESET_CONNECTION -> {
                screened(command, "");
                reset();
            }
            case MyProtocol.COM_QUIT -> {
                output().flush();
                hangUp();
            }
            default -> throw MyErrors.unknownCommand();
        }
    }

    private String screened(int command, String text) {
        RelayError refusal = screen == null ? null : screen.check(command, text, reading());
        if (refusal != null) {
            throw refusal;
        }
        return text;
    }

    private List<Text> split(String sql, boolean several) {
        List<Text> found = Text.split(sql, reading());
        return found.size() > 1 && !several ? List.of(Text.whole(sql)) : found;
    }

    private MyTurn turnOf(int command, Prepared statement) {
        MyTurn next = new MyTurn(this, conversation, command, statement.text);
        next.statement = statement;
        return next;
    }

    private void fetch(Prepared statement, ByteBuf payload) {
        if (statement.cursorOn == null) {
            throw MyErrors.of(1421, "HY000", "The statement (" + statement.id + ") has no open cursor");
        }
        MyTurn next = turnOf(MyProtocol.COM_STMT_FETCH, statement);
        next.payload = ByteBufUtil.getBytes(payload);
        start(next);
    }

    private void toHome(int command, Text text, ByteBuf payload) {
        MyTurn next = new MyTurn(this, conversation, command, text);
        next.payload = ByteBufUtil.getBytes(payload);
        start(next);
    }

    private void acknowledge() {
        packets.ok(status());
        lastAnswer.onOwnSuccess();
    }

    private void setOption(int option) {
        if (option > 1) {
            throw MyErrors.unknownCommand();
        }
        allowsSeveral = option == 0;
        packets.ending(MyOk.of(0), status(), true);
    }

    private void reset() {
        isResetting = true;
        conversation.reset().whenComplete((done, failure) -> {
            isResetting = false;
            statements.clear();
            lastAnswer.takeWarnings();
            adoptFlags(loginFlags);
            acknowledge();
            proceed();
        });
    }

    private void start(MyTurn next) {

        conversation.start(next, false);
    }

    /** An empty payload ends it. */
    private boolean takeFile(Upload upload) {
        if ((upload.isFlowing() && !upload.takesInput()) || !input.hasMessage()) {
            return false;
        }
        int length = input.length();
        boolean isEnd = length == 0 && !fileGoesOn;
        fileGoesOn = length == MyProtocol.LONGEST_PACKET;
        packets.sequence = (input.sequence() + 1) & 0xff;
        ByteBuf data = input.bytes().skipBytes(MyProtocol.HEADER).readSlice(length);
        if (!isEnd) {
            if (upload.isFlowing()) {
                upload.onData(data);
            }
            return true;
        }
        Runnable answer = afterFile;
        file = null;
        afterFile = null;
        if (answer != null) {
            answer.run();
        } else if (upload.isFlowing()) {
            upload.onEnd();
        }
        return true;
    }
}
