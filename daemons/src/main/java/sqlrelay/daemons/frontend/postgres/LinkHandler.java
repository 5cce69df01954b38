package sqlrelay.daemons.frontend.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Map;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cancel.ClientIds;
import sqlrelay.daemons.cancel.Interruption;
import sqlrelay.daemons.frontend.LinkPipe;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;

/** A logged-in PostgreSQL client's socket. */
final class LinkHandler extends LinkPipe implements PgLink.Peer {
    private final int secret = ClientIds.drawSecret();
    private final int processId;
    private boolean lastSentReady = true;

    LinkHandler(
            Instance instance, PgLink.Source links, Channel channel, Client.Identity identity, StartupMessage startup) {
        super(instance, channel, identity);
        client.setLabel(startup.text("application_name"));
        int id;
        do {
            id = ClientIds.draw(instance.config());
        } while (!ClientIds.register(id, Interruption.proofOfSecret(secret), client));
        this.processId = id;
        List<String> atEnd = instance.config().sessionEndQueries();
        try {
            attach(
                    links.link(client, processId, startup.parameters(), this),
                    atEnd.isEmpty() || instance.isConsole(startup.database()) ? null : new PgEndQueries(atEnd));
        } catch (RuntimeException refused) {
            ClientIds.withdraw(processId, client);
            throw refused;
        }
    }

    @Override
    public void onStarted(Map<String, String> parameterStatus) {
        ByteBuf out = channel.alloc().ioBuffer(1024);
        parameterStatus.forEach((name, value) -> PgWriter.parameterStatus(out, name, value));
        int begun = PgWriter.begin(out, PgProtocol.BACKEND_KEY);
        out.writeInt(processId).writeInt(secret);
        PgWriter.end(out, begun);
        PgWriter.ready(out, PgProtocol.IDLE);
        start(out);
    }

    @Override
    public void send(ByteBuf bytes) {
        int last = bytes.writerIndex() - PgProtocol.HEADER - 1;
        lastSentReady = last >= bytes.readerIndex()
                && bytes.getByte(last) == PgProtocol.READY
                && bytes.getInt(last + 1) == PgProtocol.HEADER;
        super.send(bytes);
    }

    @Override
    protected void writeFatal(ByteBuf out, RelayError reason) {
        PgErrors.write(out, PgErrors.FATAL, reason);
    }

    @Override
    protected boolean isOutputWhole() {
        return lastSentReady;
    }

    @Override
    protected void onEnded() {
        ClientIds.withdraw(processId, client);
    }
}
