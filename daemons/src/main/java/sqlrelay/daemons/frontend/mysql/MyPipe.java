package sqlrelay.daemons.frontend.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.LinkPipe;
import sqlrelay.daemons.frontend.StartFailure;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyAnswers;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.translate.MyTranslation;

/** A logged-in MySQL client's socket. It runs the start-of-session queries before it tells the client that it is in. */
final class MyPipe extends LinkPipe implements MyLink.Peer {
    private final MyFrontEnd frontEnd;
    private final LoginRequest login;
    private final long connectionId;
    private final Kills kills;
    private final int loginSequence;
    private final Iterator<String> startQueries;
    private @Nullable MyAnswers startAnswers;

    MyPipe(
            MyFrontEnd frontEnd,
            Channel channel,
            Client.Identity identity,
            LoginRequest login,
            long connectionId,
            int loginSequence) {
        super(frontEnd.instance(), channel, identity);
        this.frontEnd = frontEnd;
        this.login = login;
        this.connectionId = connectionId;
        this.loginSequence = loginSequence;
        Instance instance = frontEnd.instance();
        this.kills = new Kills(instance, client, (int) connectionId, super::send);
        String database = Utf8View.toText(login.database());
        boolean isConsole = instance.isConsole(database);
        List<String> atEnd = isConsole ? List.of() : instance.config().sessionEndQueries();
        this.startQueries = isConsole
                ? Collections.emptyIterator()
                : instance.config().sessionStartQueries().iterator();
        client.setLabel(login.program());
        boolean isRealName = isConsole || instance.isDatabase(database);
        MyLink.Startup startup = new MyLink.Startup(
                login.capabilities() & MyLink.CAPABILITIES,
                login.collation(),
                isRealName ? login.database() : "",
                isRealName ? "" : login.database(),
                connectionId);
        MyLink.Source links = frontEnd.linksTo(database);
        attach(
                (isConsole ? links : MyTranslation.around(links, instance.translator())).link(client, startup, this),
                atEnd.isEmpty() ? null : new MyEndQueries(atEnd));
        kills.register();
    }

    @Override
    public void onStarted(int status) {
        if (startQueries.hasNext()) {
            runStartQuery(startQueries.next());
            return;
        }
        startAnswers = null;
        ByteBuf out = channel.alloc().ioBuffer();
        MyOk.of(status).write(out, loginSequence);
        start(out);
    }

    @Override
    public void send(ByteBuf bytes) {
        MyAnswers answers = startAnswers;
        if (answers == null) {
            kills.send(bytes);
            return;
        }
        // Copied to the heap, so that nothing is left to release if the client leaves.
        answers.input().add(Unpooled.copiedBuffer(bytes));
        bytes.release();
        answers.read();
    }

    @Override
    public void onChangeUser(ByteBuf unread) {
        List<ByteBuf> more = detach();
        Handshake handshake = new Handshake(frontEnd, channel, connectionId, login);
        channel.pipeline().replace(this, null, handshake);
        ChannelHandlerContext context = channel.pipeline().context(handshake);
        handshake.channelRead(context, unread);
        more.forEach(bytes -> handshake.channelRead(context, bytes));
    }

    @Override
    public @Nullable RelayError kill(long target, boolean queryOnly) {
        return kills.kill(target, queryOnly);
    }

    @Override
    public void onClosed() {
        kills.whenAnswered(super::onClosed);
    }

    @Override
    protected void writeFatal(ByteBuf out, RelayError reason) {
        int answering = awaitsAnswer() ? 1 : 0;
        MyErrors.write(out, isStarted() ? answering : loginSequence, reason);
    }

    @Override
    protected boolean isOutputWhole() {
        return !isStarted();
    }

    @Override
    protected void onEnded() {
        startAnswers = null;
        kills.close();
    }

    private void runStartQuery(String sql) {
        MyAnswers answers = new MyAnswers();
        startAnswers = answers;
        answers.expectResults(failure -> {
            if (failure == null) {
                onStarted(answers.status());
            } else {
                // Such a query may be what restricts the client, so the session must not go on without it.
                onFailed(StartFailure.of(failure));
            }
        });
        channel.eventLoop().execute(() -> {
            if (startAnswers != null) {
                ByteBuf out = channel.alloc().ioBuffer();
                MyWriter.command(out, COM_QUERY, Utf8View.of(sql));
                link().receive(out);
            }
        });
    }
}
