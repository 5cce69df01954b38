package sqlrelay.daemons.firewall;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import sqlrelay.config.Elements;
import sqlrelay.config.FirewallSettings;
import sqlrelay.config.Restrictions;
import sqlrelay.config.Section;

/** When its users may work: the last rule that applies decides. */
record Schedule(Section section) {
    static List<Schedule> of(Section instance, String user) {
        return instance.children(Elements.SCHEDULE).stream()
                .filter(schedule -> schedule.children(Elements.SCHEDULED_USER).stream()
                        .map(named -> named.get(FirewallSettings.SCHEDULED_USER))
                        .anyMatch(name -> name.equals(user) || name.equals(Restrictions.EVERYONE)))
                .map(Schedule::new)
                .toList();
    }

    boolean allows(Instant moment) {
        ZoneId zone = section.find(FirewallSettings.TIME_ZONE).map(ZoneId::of).orElseGet(ZoneId::systemDefault);
        LocalDateTime time = LocalDateTime.ofInstant(moment, zone);
        List<Section> allowing = section.children(Elements.ALLOW_RULE);
        return Stream.concat(allowing.stream(), section.children(Elements.DENY_RULE).stream())
                .filter(rule -> rule.get(FirewallSettings.WHEN).includes(time))
                .max(Comparator.comparingInt((Section rule) -> rule.place().line())
                        .thenComparingInt(rule -> rule.place().column()))
                .map(allowing::contains)
                .orElse(section.get(FirewallSettings.SCHEDULE_DEFAULT).equals("allow"));
    }
}
