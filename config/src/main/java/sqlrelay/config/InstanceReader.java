package sqlrelay.config;

import java.util.List;
import sqlrelay.config.Problem.Severity;

/** Turns an instance's section into its model, checking the rules that involve more than one setting. */
record InstanceReader(Section instance, Secrets secrets, Problems problems) {
    InstanceConfig read() {
        checkId();
        Translations.check(instance, problems);
        Restrictions.check(instance, problems);
        CacheConfig.check(instance, problems);
        List<ServerConfig> servers = new ServerReader(instance, secrets, problems).read();
        LoginReader logins = new LoginReader(instance, servers, secrets, problems);
        List<ListenerConfig> listeners = listeners();
        for (ListenerConfig listener : listeners) {
            if ((!servers.isEmpty() || instance.get(Settings.DBASE) == Dbase.ROUTER)
                    && listener.protocol().servesClients()
                    && logins.shutsOut(listener.protocol())) {
                problems.warning(
                        listener.section().place(),
                        "no one can log in to the " + listener.protocol() + " listener; add <users><user .../>");
            }
        }
        noteChangedDefaults(listeners);
        PoolConfig pool = PoolConfig.read(instance, problems);
        Replication.check(instance, servers, pool, problems);
        return new InstanceConfig(
                withTransactionModel(servers), listeners, logins.users(), logins.databaseLogins(), servers, pool);
    }

    /** The id becomes part of file names in the state folder. */
    private void checkId() {
        if (instance.get(Settings.ID).matches("(?s).*[/\\p{Cc}].*|\\.\\.?")) {
            problems.error(instance.place(Settings.ID), "id may not hold a slash or a control character, or be dots");
        }
    }

    private Section withTransactionModel(List<ServerConfig> servers) {
        boolean faked = servers.stream()
                .flatMap(server -> server.connectString().get("faketransactionblocks").stream())
                .anyMatch(SettingType::isYes);
        return faked && instance.find(Settings.TRANSACTION_MODEL).isEmpty()
                ? instance.with(Settings.TRANSACTION_MODEL, TransactionModel.EXPLICIT)
                : instance;
    }

    private List<ListenerConfig> listeners() {
        List<Section> written = instance.children(Elements.LISTENER);
        return (written.isEmpty() ? List.of(Section.empty(Elements.LISTENER, instance.place())) : written)
                .stream()
                        .map(listener -> listener.inheritingFrom(instance))
                        .map(listener -> listener.get(Settings.PROTOCOL) == Protocol.PEER
                                ? PeerSettings.read(listener, secrets, problems)
                                : listener)
                        .map(this::listener)
                        .toList();
    }

    private ListenerConfig listener(Section listener) {
        checkEndpoints(listener);
        boolean tls = listener.get(Settings.TLS);
        if (tls && listener.find(Settings.TLS_CERT).isEmpty()) {
            problems.error(listener.place(Settings.TLS), "tls=\"yes\" needs tlscert, the relay's certificate");
        }
        if (!tls && listener.find(Settings.TLS).isEmpty() && listener.get(Settings.TLS_VALIDATE)) {
            problems.error(listener.place(Settings.TLS_VALIDATE), "tlsvalidate checks nothing without tls=\"yes\"");
        } else if (listener.find(Settings.TLS).isEmpty()
                && !listener.isFaulty(Settings.TLS)
                && listener.find(Settings.TLS_CERT).isPresent()) {
            problems.warning(listener.place(Settings.TLS_CERT), "tlscert has no effect without tls=\"yes\"");
        }
        if (tls
                && listener.get(Settings.TLS_VALIDATE)
                && listener.find(Settings.TLS_CA).isEmpty()) {
            problems.error(
                    listener.place(Settings.TLS_VALIDATE),
                    "tlsvalidate needs tlsca, the authority that signs client certificates");
        }
        try {
            return new ListenerConfig(listener.find(Settings.TLS_PASSWORD)
                    .map(password -> listener.with(Settings.TLS_PASSWORD, secrets.fetch(password)))
                    .orElse(listener));
        } catch (IllegalArgumentException e) {
            problems.error(listener.place(Settings.TLS_PASSWORD), String.valueOf(e.getMessage()));
            return new ListenerConfig(listener);
        }
    }

    private void checkEndpoints(Section listener) {
        boolean isHttp = listener.get(Settings.PROTOCOL) == Protocol.HTTP;
        boolean hasFile = listener.find(Settings.ENDPOINTS).isPresent();
        if (isHttp && !hasFile) {
            problems.error(listener.place(), "an http listener needs endpoints, the file that defines its URLs");
        } else if (hasFile && !isHttp && !listener.isFaulty(Settings.PROTOCOL)) {
            problems.warning(listener.place(Settings.ENDPOINTS), "endpoints has no effect without protocol=\"http\"");
        }
    }

    private void noteChangedDefaults(List<ListenerConfig> listeners) {
        if (listeners.stream()
                .anyMatch(listener -> listener.port().isPresent()
                        && listener.section().find(Settings.ADDRESSES).isEmpty())) {
            note(Settings.ADDRESSES, "only this machine can connect; set addresses=\"0.0.0.0\" to listen on all");
        }
        if (instance.get(Settings.END_OF_SESSION) == EndOfSession.COMMIT
                && listeners.stream().anyMatch(listener -> listener.protocol() == Protocol.SQLRCLIENT)) {
            note(
                    Settings.END_OF_SESSION,
                    "endofsession commits only when a sqlrclient client ends its session; one that vanishes is rolled back");
        }
        if (instance.find(Settings.ALLOWED_IPS).isPresent()
                && instance.find(Settings.DENIED_IPS).isEmpty()) {
            note(Settings.ALLOWED_IPS, "allowedips alone keeps every other address out, unlike in the original");
        }
        for (Setting<?> setting : Elements.INSTANCE.settings()) {
            if (!setting.changedDefault().isEmpty() && instance.find(setting).isEmpty()) {
                note(setting, setting.changedDefault());
            }
        }
    }

    private void note(Setting<?> setting, String message) {
        problems.add(Severity.NOTE, instance.place(setting), message);
    }
}
