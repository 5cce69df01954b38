package sqlrelay.relayctl;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The boundaries that docs/architecture.md draws. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar") && !location.contains("/testkit/"))
            .importPackages("sqlrelay");

    private static final String[] JDBC = {"java.sql..", "javax.sql..", "com.zaxxer..", "org.sqlite.."};

    /** What each module may use of the others. relayctl may use them all. */
    private static final Map<String, List<String>> MAY_USE = Map.of(
            "core", List.of(),
            "config", List.of("core"),
            "client", List.of("core"),
            "daemons", List.of("core", "config", "client"),
            "federation", List.of("core", "config", "client", "daemons"),
            "sqlrsh", List.of("core", "config", "client"),
            "backupschema", List.of("core", "client", "sqlrsh"),
            "tui", List.of("core", "config"));

    @Test
    void modulesUseOnlyThoseBelowThem() {
        assertThat(PRODUCT.getPackage("sqlrelay").getSubpackages())
                .extracting(module -> module.getRelativeName())
                .filteredOn(module -> !module.equals("relayctl"))
                .isSubsetOf(MAY_USE.keySet());
        MAY_USE.forEach((module, allowed) -> forbid(
                "sqlrelay." + module + "..",
                Stream.concat(MAY_USE.keySet().stream(), Stream.of("relayctl"))
                        .filter(other -> !other.equals(module) && !allowed.contains(other))
                        .map(other -> "sqlrelay." + other + "..")
                        .toArray(String[]::new)));
        slices().matching("sqlrelay.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void coreAndClientNeedTheJdkAlone() {
        classes()
                .that()
                .resideInAnyPackage("sqlrelay.core..", "sqlrelay.client..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("sqlrelay..", "java..", "javax..", "jdk.net..", "org.jspecify..", "")
                .check(PRODUCT);
    }

    @Test
    void configHasNoNettyOrJdbc() {
        forbid("sqlrelay.config..", "io.netty..");
        forbid("sqlrelay.config..", JDBC);
    }

    @Test
    void onlyTheJdbcBackEndAndTheDescriptorsKnowJdbc() {
        noClasses()
                .that()
                .resideInAPackage("sqlrelay.daemons..")
                .and()
                .resideOutsideOfPackages("..backend.jdbc..", "..daemons.database..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(JDBC)
                .check(PRODUCT);
    }

    @Test
    void aRequestMovesOneWay() {
        forbid("..daemons.frontend..", "..daemons.listener..", "..daemons.backend.*..");
        for (String below : List.of("session", "pool", "backend", "classify", "database", "pgwire")) {
            forbid(
                    "..daemons." + below + "..",
                    "..daemons.listener..",
                    "..daemons.frontend..",
                    "..daemons.instance..",
                    "..daemons.admin..",
                    "..daemons.control..");
        }
        // Back ends implement the session and borrow from the pool; neither knows them.
        forbid("..daemons.session..", "..daemons.backend..");
        forbid("..daemons.pool..", "..daemons.backend..", "..daemons.session..");
    }

    @Test
    void frontEndsAndBackEndsDoNotKnowTheirSiblings() {
        slices().matching("sqlrelay.daemons.frontend.(*)..")
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
        slices().matching("sqlrelay.daemons.backend.(*)..")
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
    }

    @Test
    void outputFormatsAreFreeOfJLine() {
        forbid("sqlrelay.sqlrsh.format..", "org.jline..");
        forbid("sqlrelay.backupschema..", "org.jline..");
    }

    private static void forbid(String from, String... targets) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(targets)
                .allowEmptyShould(true)
                .check(PRODUCT);
    }
}
