package sqlrelay.daemons.translate;

import sqlrelay.core.RelayError;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.session.Link;

/** Rewrites the SQL in a client's stream on its way into a link. */
abstract class TranslatingLink extends InterceptingLink {
    private final Translator translator;

    TranslatingLink(Translator translator, Link link, Link.Peer peer, Framer input) {
        super(link, peer, input, translator.longestSql());
        this.translator = translator;
    }

    final String translate(String sql) {
        Reading reading = reading();
        try {
            String masked = SecondBytes.mask(sql, reading.characterSet(), reading.rules());
            return SecondBytes.unmask(translator.translateView(masked, reading.rules()));
        } catch (RelayError tooSlow) {
            return refusal(String.valueOf(tooSlow.getMessage()));
        }
    }
}
