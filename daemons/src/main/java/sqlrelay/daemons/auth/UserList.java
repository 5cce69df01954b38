package sqlrelay.daemons.auth;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.UserConfig;

/** The configured users of one protocol. */
final class UserList {
    record Entry(UserConfig user, Account account) {}

    private final Map<String, Entry> entries = new HashMap<>();
    private final Account typical;

    /** {@code accounts} holds those made so far, so that a password is hashed once across protocols and reloads. */
    UserList(List<UserConfig> users, Map<UserConfig, Account> accounts) {
        List<Account> all = new ArrayList<>();
        for (UserConfig user : users) {
            Account account = accounts.computeIfAbsent(user, each -> new Account(each.name(), each.password()));
            entries.putIfAbsent(user.name(), new Entry(user, account));
            all.add(account);
        }
        typical = all.stream()
                .collect(Collectors.groupingBy(
                        account -> List.of(
                                account.bestMethod(), account.password().clear().isPresent()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .map(commonest -> commonest.get(0))
                .orElseGet(Account::unguessable);
    }

    @Nullable
    Entry find(String name) {
        return entries.get(name);
    }

    /** A stand-in that looks like most of the real users. */
    Account decoy(String name) {
        return typical.decoy(name);
    }
}
