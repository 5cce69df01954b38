package sqlrelay.daemons.sharing;

/**
 * The state that a connection must be in to serve a client.
 *
 * @param readOnly whether the server refuses writes, whatever the profile says, as it must for work that may be run twice
 */
public record Mode(Profile profile, boolean readOnly) {
    public static final Mode DEFAULT = new Mode(Profile.DEFAULT, false);
}
