package sqlrelay.daemons.firewall;

import io.netty.buffer.ByteBuf;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.InsertId;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;

/** The guard on MySQL's protocol. The link asks it as each command's turn comes, and writes the refusal itself. */
final class GuardedMyLink implements MyLink, MyLink.Screen {
    private final Guard guard;
    private final MyLink link;
    private @Nullable Runnable onClosed;

    GuardedMyLink(Guard guard, Runnable onClosed, MyLink link) {
        this.guard = guard;
        this.onClosed = onClosed;
        this.link = link;
        link.screenWith(this);
    }

    @Override
    public @Nullable RelayError check(int command, String text, Reading reading) {
        return switch (command) {
            case MyProtocol.COM_QUERY, MyProtocol.COM_STMT_EXECUTE -> guard.run(text, reading, true);
            case MyProtocol.COM_STMT_PREPARE -> guard.prepare(null, text, reading, true);
            case MyProtocol.COM_INIT_DB -> guard.run("use `" + text.replace("`", "``") + "`", reading, true);
            case MyProtocol.COM_REFRESH -> guard.runUnknown("COM_REFRESH", reading);
            default -> null;
        };
    }

    @Override
    public boolean translateWith(UnaryOperator<String> translation) {
        return link.translateWith(translation);
    }

    @Override
    public @Nullable InsertId insertId() {
        return link.insertId();
    }

    @Override
    public Reading reading() {
        return link.reading();
    }

    @Override
    public void receive(ByteBuf bytes) {
        link.receive(bytes);
    }

    @Override
    public void onPeerWritable() {
        link.onPeerWritable();
    }

    @Override
    public void cancel() {
        link.cancel();
    }

    @Override
    public void close() {
        link.close();
        if (onClosed != null) {
            onClosed.run();
            onClosed = null;
        }
    }
}
