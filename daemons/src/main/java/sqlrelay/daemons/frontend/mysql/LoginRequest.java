package sqlrelay.daemons.frontend.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_CONNECT_WITH_DB;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PLUGIN_AUTH;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PROTOCOL_41;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_SECURE_CONNECTION;

import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyReader;

/**
 * A handshake response or COM_CHANGE_USER. The user and the database are raw text.
 *
 * @param program the client's name for itself, or empty
 */
record LoginRequest(
        int capabilities, int collation, String user, String proof, String database, String plugin, String program) {
    private static final int MAX_PACKET_FIELD = 4;
    private static final int FILLER = 23;

    /** The fields that a request for TLS has too. */
    static final int FIXED_BYTES = 32;

    static LoginRequest read(MyReader payload) {
        int capabilities = payload.int4();
        if (!has(capabilities, CLIENT_PROTOCOL_41) || !has(capabilities, CLIENT_SECURE_CONNECTION)) {
            throw MyErrors.of(1251, "08004", "This port speaks MySQL's protocol, in version 4.1 and later");
        }
        int collation = payload.skip(MAX_PACKET_FIELD).int1();
        String user = payload.skip(FILLER).terminated();
        String proof = has(capabilities, CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA)
                ? payload.string()
                : payload.text(payload.int1());
        String database = has(capabilities, CLIENT_CONNECT_WITH_DB) ? payload.terminated() : "";
        String plugin = has(capabilities, CLIENT_PLUGIN_AUTH) ? payload.terminated() : MyPasswords.NATIVE;
        return new LoginRequest(capabilities, collation, user, proof, database, plugin, program(payload));
    }

    /** Reads the COM_CHANGE_USER of the client that logged in with this. */
    LoginRequest readChange(MyReader payload) {
        String newUser = payload.skip(1).terminated();
        String newProof = payload.text(payload.int1());
        String newDatabase = payload.terminated();
        int newCollation = payload.remaining() >= 2 ? payload.int2() : 0;
        String newPlugin = payload.remaining() > 0 ? payload.terminated() : plugin;
        return new LoginRequest(
                capabilities,
                newCollation == 0 ? collation : newCollation,
                newUser,
                newProof,
                newDatabase,
                newPlugin,
                program);
    }

    boolean canSwitchPlugins() {
        return has(capabilities, CLIENT_PLUGIN_AUTH);
    }

    @Override
    public String toString() {
        return "login as " + user;
    }

    private static String program(MyReader attributes) {
        String program = "";
        try {
            long length = attributes.remaining() == 0 ? 0 : attributes.number();
            long end = Math.max(0, attributes.remaining() - length);
            while (attributes.remaining() > end) {
                String name = attributes.string();
                String value = attributes.string();
                if (name.equals("program_name") || (name.equals("_client_name") && program.isEmpty())) {
                    program = value;
                }
            }
        } catch (RelayError malformed) {
            // Servers overlook this too, and some drivers count the lengths wrongly.
        }
        return Utf8View.toText(program);
    }

    private static boolean has(int capabilities, int capability) {
        return (capabilities & capability) != 0;
    }
}
