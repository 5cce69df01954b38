package sqlrelay.daemons.route;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.sharing.ClientOutput;
import sqlrelay.daemons.sharing.session.Sharing;

/** The life of a routed client's link. Every event ends in {@link #proceed}, which does all that can be done. */
public abstract class RoutedLink implements Link, Conversation.Adaptor {
    private static final Logger LOG = LoggerFactory.getLogger(RoutedLink.class);
    private static final int MOST_WAITING_INPUT = 128 << 10;
    private static final int FLUSH_BYTES = 64 << 10;

    protected final Conversation conversation;

    private final Peer peer;
    private final Framer input;
    private final ClientOutput output;
    private boolean started;
    private boolean proceeding;
    private boolean proceedAgain;
    private boolean reading = true;
    private boolean closed;

    protected RoutedLink(RouteHost host, Client client, LexicalRules rules, Peer peer, Framer input) {
        this.conversation = new Conversation(host, client, rules, this);
        this.peer = peer;
        this.input = input;
        this.output = new ClientOutput(peer);
    }

    /** Sends what has gathered, if it is much, and tells whether the client keeps up. */
    public static boolean takesMore(ClientOutput output) {
        if (output.pendingBytes() >= FLUSH_BYTES) {
            output.flush();
        }
        return output.isWritable();
    }

    /** Tells the peer that the session has started, as the home member has told this. */
    protected abstract void greet(Leg home, int longestSql);

    /** Does the next thing, or returns false if there is none to do now. A RelayError ends the session. */
    protected abstract boolean step();

    /** The session is over. */
    protected abstract void release();

    /** Whether it is waiting for the rest of a message. */
    protected boolean needsInput() {
        return !conversation.isBusy() && output.isWritable();
    }

    @Override
    public final Reading reading() {
        return conversation.reading();
    }

    @Override
    public final void receive(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            input.add(bytes);
            proceed();
        }
    }

    @Override
    public final void onPeerWritable() {
        conversation.onClientWritable();
        proceed();
    }

    @Override
    public final CompletableFuture<Boolean> renew(boolean seemsClean) {
        return conversation.renew(seemsClean);
    }

    @Override
    public final void cancel() {
        conversation.cancel();
        output.flush();
    }

    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            output.close();
            conversation.close();
            // Later, because a message that is being dealt with lies in these bytes.
            conversation.client().loop().execute(() -> {
                input.release();
                release();
            });
        }
    }

    @Override
    public final void onFatal(RelayError reason) {
        if (!closed) {
            output.flush();
            close();
            peer.onFailed(reason);
        }
    }

    /** Ends the session without a word. */
    public final void hangUp() {
        if (!closed) {
            close();
            peer.onClosed();
        }
    }

    /** A member's output has been dealt with, or it takes input again. */
    final void onMemberRound() {
        if (conversation.isBusy()) {
            proceed();
        }
        if (!proceeding) {
            output.flush();
        }
    }

    protected final ClientOutput output() {
        return output;
    }

    /** Logs in to the home member, so that a client which it would refuse is refused at once. */
    protected final void startSoon() {
        conversation.client().loop().execute(() -> {
            try {
                if (!closed) {
                    conversation.open();
                    Leg home = (Leg) conversation.policy().home();
                    home.use(new Login(home));
                }
            } catch (RuntimeException refusal) {
                onFatal(RelayError.from(refusal));
            }
        });
    }

    protected final void proceed() {
        if (proceeding || closed || !started) {
            proceedAgain = true;
            return;
        }
        proceeding = true;
        try {
            do {
                proceedAgain = false;
                while (!closed && step()) {
                    // Each step changes what the next one finds.
                }
                endRound();
            } while (proceedAgain && !closed);
        } catch (RelayError fatal) {
            onFatal(fatal);
        } catch (RuntimeException fault) {
            LOG.error("a routed client is disconnected after an internal error", fault);
            onFatal(RelayError.from(fault));
        } finally {
            proceeding = false;
        }
    }

    private void endRound() {
        input.trim();
        output.flush();
        boolean wanted = input.bytes().readableBytes() < MOST_WAITING_INPUT || needsInput();
        if (reading != wanted && !closed) {
            reading = wanted;
            peer.setReading(wanted);
        }
    }

    private final class Login implements Leg.Job {
        private final Leg home;

        Login(Leg home) {
            this.home = home;
        }

        @Override
        public void start() {
            conversation.adoptReading(home);
            if (!closed) {
                greet(home, Sharing.of(home.destination().config()).longestSql());
                started = true;
                proceed();
            }
        }

        @Override
        public void refuse(RelayError reason) {
            onFatal(reason);
        }
    }
}
